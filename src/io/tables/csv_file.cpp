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

double CsvRow::number(const TableColumn& column) const {
  const double value = number_or_nan(column);
  if (std::isnan(value)) fail(column, no_number);
  return value;
}

double CsvRow::number_or_nan(const TableColumn& column) const {
  const std::optional<double> value = number_in_cell(text(column));
  if (!value || std::isinf(*value * column.unit)) fail(column, no_number);
  return *value * column.unit;
}

std::int64_t CsvRow::integer(const TableColumn& column) const {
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

void CsvRow::fail(const TableColumn& column, const std::string& problem) const {
  fail(fmt::format("{} = \"{}\": {}", excerpt(file_->names()[column.index]), excerpt(text(column)), problem));
}

CsvFile::CsvFile(const PlainFile& file, const std::vector<std::string>& known_names)
    : CsvFile(file, layout_with_a_header(file, known_names)) {}

CsvFile::CsvFile(PlainFile file, TableLayout layout)
    : TableHeader(layout.columns, file.line_at(layout.header.value_or(0))),
      file_(std::move(file)),
      layout_(std::move(layout)) {}

void CsvFile::split(std::string_view line, CsvRow& row) const {
  TableCells& cells = row.cells_;
  split_cells(line, layout_.separator, cells);
  if (cells.size() + layout_.optional_columns == names().size()) cells.resize(names().size(), "0");
  if (!trim_to_width(cells, layout_.separator, names().size())) {
    row.fail(
        fmt::format("the row has {}, and the table has {} columns. Give each row all of them, with no "
                    "grouping of digits.",
                    counted(std::ssize(cells), "value", "values"), names().size()));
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
  bool may_have_tags = layout_.header && std::ranges::count(found(), 0) == 0;
  while ((row.offset_ = reader.offset()) < to) {
    const std::optional<std::string_view> line = reader.line();
    if (!line) return;
    if (!holds_no_cells(*line, layout_.comment_marks)) {
      split(*line, row);
      visit(row);
    } else if (may_have_tags && has_the_form_of_a_row(*line, layout_, found())) {
      may_have_tags = !first_column_holds_numbers(file_, layout_);
      if (!may_have_tags) continue;
      row.fail(
          fmt::format("this line may be a comment, or a row whose \"{}\" starts with a comment's mark. "
                      "Remove the line, or that mark.",
                      excerpt(names().front())));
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
