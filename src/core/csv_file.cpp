#include "core/csv_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/text.hpp"

namespace curlew {
namespace {

/// Further than any line is long.
constexpr std::int64_t longest_line = 1 << 16;

void split(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  if (separator == ' ') {
    cells = split_words(line);
    return;
  }
  cells.clear();
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t closing_quote = line.substr(start).starts_with('"') ? line.find('"', start + 1) : start;
    const std::size_t end = std::min(line.find(separator, closing_quote), line.size());
    std::string_view cell = trim(line.substr(start, end - start));
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
      cell = trim(cell.substr(1, cell.size() - 2));
    }
    cells.push_back(cell);
    start = end + 1;
  }
}

/// Such as #DIV/0!, #N/A in any language, or the #### of a narrow column.
bool is_spreadsheet_error(std::string_view cell, bool has_more_cells) {
  if (cell.find(' ') != std::string_view::npos) return false;
  return cell.find_first_of("!?") != std::string_view::npos || cell == "#NV" ||
         (cell.size() == 4 && cell[2] == '/') ||
         (has_more_cells && cell.size() > 2 && cell.find_first_not_of('#') == std::string_view::npos);
}

bool is_skipped(std::string_view line) {
  constexpr std::string_view padding = " \t\r,;\"";
  const std::size_t first = line.find_first_not_of(padding);
  if (first == std::string_view::npos) return true;
  if (line[first] != '#') return false;
  const std::size_t end = line.find_first_of(",;\t", first);
  return !is_spreadsheet_error(line.substr(first, end - first),
                               line.find_first_not_of(padding, end) != std::string_view::npos);
}

char separator_of(std::string_view line) {
  const std::size_t first = line.find_first_of(",;\t|");
  return first == std::string_view::npos ? ' ' : line[first];
}

/// Without the empty ones at the end.
std::vector<std::string_view> cells_of(std::string_view line) {
  std::vector<std::string_view> cells;
  split(line, separator_of(line), cells);
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
  return cells;
}

/// Of the lines above the first row of numbers, the one that is most like a header.
std::optional<std::string_view> find_header(std::string_view head) {
  std::vector<std::string_view> lines;
  std::size_t width = 0;
  for (std::size_t start = 0; start < head.size() && width == 0;) {
    const std::string_view line = head.substr(start, head.find('\n', start) - start);
    start += line.size() + 1;
    if (is_skipped(line)) continue;
    const std::vector<std::string_view> cells = cells_of(line);
    const auto numbers = std::count_if(cells.begin(), cells.end(),
                                       [](std::string_view cell) { return to_real(cell).has_value(); });
    if (!lines.empty() && numbers > 1 && 2 * numbers >= std::ssize(cells)) {
      width = cells.size();
    } else {
      lines.push_back(line);
    }
  }

  const auto likeness = [&](std::string_view line) {
    const std::vector<std::string_view> cells = cells_of(line);
    const auto with_units = std::count_if(cells.begin(), cells.end(), [](std::string_view cell) {
      return cell.find('_') != std::string_view::npos;
    });
    return std::tuple(cells.size() == width, with_units, separator_of(line) != ' ', cells.size());
  };
  const auto best =
      std::max_element(lines.begin(), lines.end(), [&](auto a, auto b) { return likeness(a) < likeness(b); });
  return best == lines.end() ? std::nullopt : std::optional(*best);
}

}  // namespace

double CsvRow::number(const CsvColumn& column) const {
  const std::optional<double> value = to_real(text(column));
  if (!value || !std::isfinite(*value * column.unit)) {
    fail(column, "expected a finite number, with no unit and no grouping of its digits.");
  }
  return *value * column.unit;
}

double CsvRow::number_or_nan(const CsvColumn& column) const {
  return lower_case(text(column)) == "nan" ? NAN : number(column);
}

std::int64_t CsvRow::integer(const CsvColumn& column) const {
  if (const std::optional<std::int64_t> whole = to_integer(text(column))) return *whole;
  const std::optional<double> value = to_real(text(column));
  if (!value || *value != std::floor(*value) || std::abs(*value) > 1e15) {
    fail(column, "expected a whole number.");
  }
  return static_cast<std::int64_t>(*value);
}

void CsvRow::fail(const std::string& problem) const { throw InputError(file_->line_at(offset_), problem); }

void CsvRow::fail(const CsvColumn& column, const std::string& problem) const {
  fail(fmt::format("{} = \"{}\": {}", excerpt(file_->names_[column.index]), excerpt(text(column)), problem));
}

CsvFile::CsvFile(PlainFile file) : file_(std::move(file)), end_(file_.size()) {
  const std::string head = file_.read(0, longest_line);
  const std::optional<std::string_view> line = find_header(head);
  if (!line) {
    throw InputError(Origin{file_.name()},
                     "it has no header. Its first row must name the columns, as in x_cm.");
  }
  header_ = line->data() - head.data();
  begin_ = std::min(end_, header_ + std::ssize(*line) + 1);
  separator_ = separator_of(*line);
  const std::vector<std::string_view> cells = cells_of(*line);
  names_.assign(cells.begin(), cells.end());
}

std::optional<CsvColumn> CsvFile::find_one(std::string_view name, const Quantity* kind) const {
  std::optional<CsvColumn> found;
  bool lacks_unit = false;
  for (std::size_t index = 0; index < names_.size(); ++index) {
    const std::string own = lower_case(names_[index]);
    lacks_unit = lacks_unit || (kind != nullptr && own == name);
    if (kind != nullptr ? !own.starts_with(std::string(name) + "_") : own != name) continue;
    const Origin origin{fmt::format("{}: the column \"{}\"", line_at(header_).text, excerpt(names_[index]))};
    if (found) throw InputError(origin, fmt::format("\"{}\" is there twice. Keep one.", name));
    found = {index, kind != nullptr
                        ? parse_unit(unit_of_column(names_[index].substr(name.size() + 1)), *kind, origin)
                        : 1};
  }
  if (!found && lacks_unit) {
    throw InputError(line_at(header_),
                     fmt::format("the column \"{0}\" has no unit. Name it {0}_ and then one such as {1}.",
                                 name, kind->some_units));
  }
  if (found) found_.push_back(found->index);
  return found;
}

std::vector<std::string> CsvFile::unread_columns() const {
  std::vector<std::string> unread;
  for (std::size_t index = 0; index < names_.size(); ++index) {
    if (!names_[index].empty() && std::count(found_.begin(), found_.end(), index) == 0) {
      unread.push_back(excerpt(names_[index]));
    }
  }
  return unread;
}

std::optional<CsvColumn> CsvFile::find(std::string_view name) const { return find_one(name, nullptr); }
std::optional<CsvColumn> CsvFile::find(std::string_view name, const Quantity& kind) const {
  return find_one(name, &kind);
}

CsvColumn CsvFile::require(std::string_view name) const {
  if (const auto column = find(name)) return *column;
  throw InputError(line_at(header_), fmt::format("the header has no column \"{}\". Add it.", name));
}

CsvColumn CsvFile::require(std::string_view name, const Quantity& kind) const {
  if (const auto column = find(name, kind)) return *column;
  throw InputError(
      line_at(header_),
      fmt::format("the header has no column for {0}. Add one named {0}_ and then a unit such as {1}.", name,
                  kind.some_units));
}

std::array<CsvColumn, 3> CsvFile::require_vector(const std::string& before, const std::string& after,
                                                 const Quantity& kind) const {
  return {require(before + "x" + after, kind), require(before + "y" + after, kind),
          require(before + "z" + after, kind)};
}

void CsvFile::for_each_row(std::int64_t from, std::int64_t to,
                           const std::function<void(const CsvRow&)>& visit) const {
  if (from >= to) return;
  // The byte before tells whether a row starts at the first.
  const std::string content = file_.read(from - 1, to - from + longest_line);
  CsvRow row;
  row.file_ = this;
  for (std::size_t end = content.find('\n'); std::cmp_less(end, to - from);) {
    const std::size_t start = end + 1;
    end = content.find('\n', start);
    row.offset_ = from - 1 + static_cast<std::int64_t>(start);
    if (end == std::string::npos && from - 1 + std::ssize(content) < end_) {
      row.fail("the line is too long to be a row.");
    }
    const std::string_view line = std::string_view(content).substr(start, end - start);
    if (is_skipped(line)) continue;
    split(line, separator_, row.cells_);
    while (row.cells_.size() > names_.size() && row.cells_.back().empty()) row.cells_.pop_back();
    if (row.cells_.size() != names_.size()) {
      row.fail(fmt::format("the row has {}, and the header has {}. Give each row all of them.",
                           counted(std::ssize(row.cells_), "value", "values"), names_.size()));
    }
    visit(row);
  }
}

std::optional<CsvFile::OpenRow> CsvFile::open_last_row() const {
  const std::string tail = file_.read(std::max(begin_, end_ - longest_line), longest_line);
  const std::string_view line = std::string_view(tail).substr(tail.rfind('\n') + 1);
  if (is_skipped(line)) return std::nullopt;
  std::vector<std::string_view> cells;
  split(line, separator_, cells);
  return OpenRow{end_ - std::ssize(line), {cells.begin(), cells.end() - 1}};
}

}  // namespace curlew
