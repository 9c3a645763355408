#include "io/tables/csv_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/text.hpp"

namespace curlew::io {
namespace {

TableLayout layout_with_a_header(const PlainFile& file, const std::vector<std::string>& known_names) {
  TableLayout layout = find_layout(file, known_names);
  if (!layout.header) {
    throw InputError(Origin{file.name()},
                     "it has no header. Its first row must name each of the columns, as in x_cm.");
  }
  return layout;
}

/// Whether a cell labels a spreadsheet's summary row, which must not be read as data.
bool labels_a_summary(std::string_view cell) {
  if (cell.empty() || cell.front() < 'A') return false;
  const std::string word = lower_case(cell);
  return word == "total" || word == "totals" || word == "sum" || word == "mean" || word == "average";
}

/// Whether a line that starts like a comment could be a row: it has the table's width, and mostly numbers in
/// `columns` (by default, all but the first).
bool has_the_form_of_a_row(std::string_view line, const TableLayout& layout,
                           std::vector<std::size_t> columns) {
  TableCells cells = split_cells(line, layout.separator);
  if (!trim_to_width(cells, layout.separator, layout.columns.size())) return false;
  if (columns.empty()) {
    for (std::size_t column = 1; column < cells.size(); ++column) columns.push_back(column);
  }
  const auto is_a_number = [&](std::size_t column) { return to_real(cells[column]).has_value(); };
  return 2 * std::count_if(columns.begin(), columns.end(), is_a_number) > std::ssize(columns);
}

/// Whether the first column is numeric, like an index, to judge by the first row.
bool first_column_holds_numbers(const PlainFile& file, const TableLayout& layout) {
  FileReader reader(file, layout.begin);
  while (const std::optional<std::string_view> line = reader.line()) {
    if (holds_no_cells(*line, layout.comment_marks)) continue;
    const TableCells cells = split_cells(*line, layout.separator);
    return !cells.empty() && to_real(cells.front());
  }
  return false;
}

constexpr const char* no_number = "expected a finite number, with no unit and no grouping of its digits.";

}  // namespace

double CsvRow::number(const CsvColumn& column) const {
  const double value = number_or_nan(column);
  if (std::isnan(value)) fail(column, no_number);
  return value;
}

double CsvRow::number_or_nan(const CsvColumn& column) const {
  const std::optional<double> value = number_in_cell(text(column));
  if (!value || std::isinf(*value * column.unit)) fail(column, no_number);
  return *value * column.unit;
}

std::int64_t CsvRow::integer(const CsvColumn& column) const {
  if (const std::optional<std::int64_t> whole = to_integer(text(column))) return *whole;
  const std::optional<double> value = to_real(text(column));
  if (!value || *value != std::floor(*value) || std::abs(*value) > 1e15) {
    fail(column, "expected a whole number.");
  }
  return static_cast<std::int64_t>(*value);
}

void CsvRow::fail(const std::string& problem) const {
  throw InputError(file_->file_.line_at(offset_), problem);
}

void CsvRow::fail(const CsvColumn& column, const std::string& problem) const {
  fail(fmt::format("{} = \"{}\": {}", excerpt(file_->names_[column.index]), excerpt(text(column)), problem));
}

CsvFile::CsvFile(const PlainFile& file, const std::vector<std::string>& known_names)
    : CsvFile(file, layout_with_a_header(file, known_names)) {}

CsvFile::CsvFile(PlainFile file, TableLayout layout) : file_(std::move(file)), layout_(std::move(layout)) {
  for (const ColumnHeading& column : layout_.columns) names_.push_back(column.text);
}

std::optional<std::size_t> CsvFile::find_one(std::string_view name,
                                             const std::function<bool(const ColumnHeading&)>& test) const {
  const std::vector<ColumnHeading>& columns = layout_.columns;
  const auto first = std::find_if(columns.begin(), columns.end(), test);
  if (first == columns.end()) return std::nullopt;
  if (const auto second = std::find_if(first + 1, columns.end(), test); second != columns.end()) {
    throw InputError(header_line(), fmt::format(R"({} is there twice, as "{}" and "{}". Keep one.)", name,
                                                excerpt(first->text), excerpt(second->text)));
  }
  return found_.emplace_back(first - columns.begin());
}

std::optional<CsvColumn> CsvFile::find(std::string_view name) const {
  const std::optional<std::size_t> index = find_one(
      name, [&](const ColumnHeading& column) { return column.is_named(name) && column.unit.empty(); });
  return index ? std::optional(CsvColumn{*index, 1}) : std::nullopt;
}

std::optional<CsvColumn> CsvFile::find(std::string_view name, const Quantity& kind) const {
  std::optional<std::size_t> index = find_one(name, [&](const ColumnHeading& column) {
    return column.is_named(name) && has_unit_of(column.unit, kind);
  });
  std::string unit = index ? layout_.columns[*index].unit : "";
  // A column with the right name and a wrong unit must give an error, not be skipped.
  for (std::size_t i = 0; i < names_.size() && !index; ++i) {
    const ColumnHeading& column = layout_.columns[i];
    const bool has_an_ending =
        column.unit.empty() && lower_case(column.name).starts_with(fmt::format("{}_", name));
    if (!column.is_named(name) && !has_an_ending) continue;
    index = i;
    unit = has_an_ending ? column.name.substr(name.size() + 1) : column.unit;
  }
  if (!index) return std::nullopt;
  if (unit.empty()) {
    throw InputError(header_line(),
                     fmt::format("the column \"{0}\" has no unit. Name it {0}_ and then one such as {1}.",
                                 name, kind.some_units));
  }
  const Origin origin{fmt::format("{}: the column \"{}\"", header_line().text, excerpt(names_[*index]))};
  return CsvColumn{*index, parse_unit(unit, kind, origin)};
}

std::vector<std::string> CsvFile::unread_columns() const {
  std::vector<std::string> unread;
  for (std::size_t index = 0; index < names_.size(); ++index) {
    if (!layout_.columns[index].name.empty() && std::count(found_.begin(), found_.end(), index) == 0) {
      unread.push_back(excerpt(names_[index]));
    }
  }
  return unread;
}

CsvColumn CsvFile::require(std::string_view name) const {
  if (const auto column = find(name)) return *column;
  throw InputError(header_line(), fmt::format("the header has no column \"{}\". Add it.", name));
}

CsvColumn CsvFile::require(std::string_view name, const Quantity& kind) const {
  if (const auto column = find(name, kind)) return *column;
  throw InputError(
      header_line(),
      fmt::format("the header has no column for {0}. Add one named {0}_ and then a unit such as {1}.", name,
                  kind.some_units));
}

std::array<CsvColumn, 3> CsvFile::require_vector(const std::string& before, const std::string& after,
                                                 const Quantity& kind) const {
  return {require(before + "x" + after, kind), require(before + "y" + after, kind),
          require(before + "z" + after, kind)};
}

void CsvFile::split(std::string_view line, CsvRow& row) const {
  TableCells& cells = row.cells_;
  split_cells(line, layout_.separator, cells);
  if (cells.size() + layout_.optional_columns == names_.size()) cells.resize(names_.size(), "0");
  if (!trim_to_width(cells, layout_.separator, names_.size())) {
    row.fail(
        fmt::format("the row has {}, and the table has {} columns. Give each row all of them, with no "
                    "grouping of digits.",
                    counted(std::ssize(cells), "value", "values"), names_.size()));
  }
  if (!cells.empty() && labels_a_summary(cells.front())) {
    row.fail(fmt::format("the row \"{}\" sums up the others. Remove it.", cells.front()));
  }
}

void CsvFile::for_each_row(std::int64_t from, std::int64_t to,
                           const std::function<void(const CsvRow&)>& visit) const {
  if (from >= to) return;
  // Start one byte early, to see whether a row starts exactly at `from`.
  FileReader reader(file_, from > begin() ? from - 1 : from);
  if (from > begin()) reader.line();
  CsvRow row;
  row.file_ = this;
  // Text in an unread first column may start with a comment mark, as the tag #1 does.
  bool may_have_tags = layout_.header && std::count(found_.begin(), found_.end(), 0) == 0;
  while ((row.offset_ = reader.offset()) < to) {
    const std::optional<std::string_view> line = reader.line();
    if (!line) return;
    if (!holds_no_cells(*line, layout_.comment_marks)) {
      split(*line, row);
      visit(row);
    } else if (may_have_tags && has_the_form_of_a_row(*line, layout_, found_)) {
      may_have_tags = !first_column_holds_numbers(file_, layout_);
      if (!may_have_tags) continue;
      row.fail(
          fmt::format("this line may be a comment, or a row whose \"{}\" starts with a comment's mark. "
                      "Remove the line, or that mark.",
                      excerpt(names_.front())));
    }
  }
}

std::optional<CsvFile::OpenRow> CsvFile::open_last_row() const {
  const std::string tail = file_.read(std::max(begin(), end() - longest_table_line), longest_table_line);
  const std::string_view line = std::string_view(tail).substr(tail.rfind('\n') + 1);
  if (holds_no_cells(line, layout_.comment_marks)) return std::nullopt;
  const TableCells cells = split_cells(line, layout_.separator);
  return OpenRow{end() - std::ssize(line), {cells.begin(), cells.end() - (cells.empty() ? 0 : 1)}};
}

}  // namespace curlew::io
