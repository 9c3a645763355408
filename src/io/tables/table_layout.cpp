#include "io/tables/table_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>

#include "core/text.hpp"
#include "core/units.hpp"

namespace curlew::io {
namespace {

std::ptrdiff_t count_numbers(const TableCells& cells) {
  return std::ranges::count_if(cells,
                               [](std::string_view cell) { return !cell.empty() && number_in_cell(cell); });
}

/// Whether a line is mostly numbers. A row may have some columns of text.
bool is_like_a_row(std::string_view line) {
  const auto has_enough = [&](char separator) {
    TableCells cells = split_cells(line, separator);
    std::erase(cells, "");
    return count_numbers(cells) > 1 && 2 * count_numbers(cells) >= std::ssize(cells);
  };
  return has_enough(separator_of(line)) || has_enough(any_gap);
}

/// The unit in a cell of a row of units: "" for a placeholder, and nullopt if the cell is neither.
std::optional<std::string> unit_in_cell(std::string_view cell) {
  if (cell.find_first_of("([") == 0) return ColumnHeading::parse(cell).unit;
  if (cell.empty() || cell == "-" || cell == "1") return "";
  std::string unit = unit_of_column(cell);
  return is_unit(unit) ? std::optional(std::move(unit)) : std::nullopt;
}

/// Infers a table's layout from the start of its file.
class LayoutFinder {
 public:
  LayoutFinder(const PlainFile& file, const std::vector<std::string>& known_names)
      : file_(file), head_(file.read(0, longest_table_line)) {
    for (const std::string& name : known_names) known_.insert(column_key(name));
    for (std::size_t start = 0; start < head_.size(); start += lines_.back().size() + 1) {
      lines_.push_back(std::string_view(head_).substr(start, head_.find('\n', start) - start));
    }
  }

  TableLayout find() const {
    const std::size_t first_row = find_first_row();
    const std::string_view row = first_row < lines_.size() ? lines_[first_row] : "";
    std::optional<Candidate> best;
    std::int64_t after_titles = 0;
    for (std::size_t line = 0; line < first_row; ++line) {
      if (!is_skipped(line)) after_titles = end_of(line);
      std::optional<Candidate> own = judge(line, row);
      if (own && (!best || best->rank < own->rank)) best = std::move(own);
    }

    TableLayout layout = best ? best->layout : TableLayout{};
    layout.begin = after_titles;
    layout.end = file_.size();
    if (!best) {
      layout.columns.resize(split_cells(row, any_gap).size());
      return layout;
    }
    layout.header = lines_[best->line].data() - head_.data();
    if (!is_skipped(best->line)) layout.begin = end_of(best->line);
    if (best->line + 1 < first_row) take_units(best->line + 1, layout);
    return layout;
  }

 private:
  /// A line that may be the header.
  struct Candidate {
    std::size_t line;
    TableLayout layout;
    std::tuple<bool, bool, bool, bool, std::size_t> rank;
  };

  bool is_skipped(std::size_t line) const { return holds_no_cells(lines_[line], usual_comment_marks); }
  std::string_view text_of(std::size_t line) const {
    return comment_in(lines_[line], usual_comment_marks).value_or(lines_[line]);
  }
  std::int64_t end_of(std::size_t line) const {
    return std::min(file_.size(), lines_[line].data() - head_.data() + std::ssize(lines_[line]) + 1);
  }

  std::size_t count_known(const std::vector<ColumnHeading>& columns) const {
    return std::ranges::count_if(columns, [&](const ColumnHeading& column) {
      return known_.contains(column_key(column.name)) || (!column.name.empty() && is_unit(column.unit));
    });
  }

  /// A title may hold numbers too, but it has no header above it, and no row of its own width below.
  std::size_t find_first_row() const {
    const auto next_after = [&](std::size_t line) {
      do {
        ++line;
      } while (line < lines_.size() && is_skipped(line));
      return line;
    };
    bool follows_a_header = false;
    std::size_t line = !lines_.empty() && is_skipped(0) ? next_after(0) : 0;
    for (; line < lines_.size(); line = next_after(line)) {
      if (!is_like_a_row(lines_[line])) {
        follows_a_header =
            follows_a_header || count_known(headings_in(lines_[line], separator_of(lines_[line]))) > 1;
        continue;
      }
      if (follows_a_header && units_in(line, separator_of(lines_[line]))) continue;
      const TableCells cells = split_cells(lines_[line], any_gap);
      const std::size_t next = next_after(line);
      if (follows_a_header || count_numbers(cells) == std::ssize(cells) || next == lines_.size()) break;
      const bool precedes_a_comment = std::any_of(&lines_[line], &lines_[next], [](std::string_view text) {
        return comment_in(text, usual_comment_marks).has_value();
      });
      if (!precedes_a_comment && is_like_a_row(lines_[next]) &&
          split_cells(lines_[next], any_gap).size() == cells.size()) {
        break;
      }
    }
    return line;
  }

  std::optional<Candidate> judge(std::size_t line, std::string_view row) const {
    const bool is_comment = is_skipped(line);
    const std::string_view text = text_of(line);
    if (holds_no_cells(text, "") || (is_comment && is_like_a_row(text))) return std::nullopt;
    const std::optional<TableLayout> fitted = layout_under(text, row);
    const char separator = separator_of(text);
    const TableLayout layout = fitted.value_or(TableLayout{headings_in(text, separator), separator});
    const bool fits = fitted || row.empty();

    // A sentence may hold a name or two, or as many words as there are columns, by chance.
    const std::size_t known = count_known(layout.columns), width = layout.columns.size();
    const bool is_known =
        known > 1 && (known == width || (known > 2 && 2 * known >= width) || (separator != any_gap && fits));
    if (is_comment ? !(is_known && fits) : !(is_known || fits)) return std::nullopt;
    return Candidate{line, layout, {known > 1 && fits, is_known, !is_comment, fits, known}};
  }

  /// The units in a line, or nullopt if it is not a row of units.
  std::optional<std::vector<std::string>> units_in(std::size_t line, char separator) const {
    std::vector<std::string> units;
    for (const std::string_view cell : split_cells(text_of(line), separator)) {
      const std::optional<std::string> unit = unit_in_cell(cell);
      if (!unit) return std::nullopt;
      units.push_back(*unit);
    }
    return std::ranges::any_of(units, is_unit) ? std::optional(units) : std::nullopt;
  }

  void take_units(std::size_t line, TableLayout& layout) const {
    std::optional<std::vector<std::string>> units = units_in(line, layout.separator);
    if (!units) units = units_in(line, any_gap);
    if (!units) return;
    // Ignore a comment with one unit for the whole table, since it does not say for which columns.
    if (is_skipped(line) && units->size() != layout.columns.size() &&
        std::ranges::count_if(*units, is_unit) == 1) {
      return;
    }
    const auto fail = [&](const std::string& problem) {
      throw InputError(file_.line_at(end_of(line) - 1), problem);
    };
    while (units->size() > layout.columns.size() && units->back().empty()) units->pop_back();
    if (units->size() != layout.columns.size()) {
      fail(fmt::format("the row has {} units for {} columns. Write - under a column that has none.",
                       units->size(), layout.columns.size()));
    }
    for (std::size_t i = 0; i < units->size(); ++i) {
      ColumnHeading& column = layout.columns[i];
      const std::string& unit = (*units)[i];
      if (column.unit.empty()) column.unit = unit;
      if (!unit.empty() && lower_case(unit) != lower_case(column.unit)) {
        fail(fmt::format(R"("{}" stands under "{}", which has another unit. Keep one.)", excerpt(unit),
                         excerpt(column.text)));
      }
    }
    if (!is_skipped(line)) layout.begin = std::max(layout.begin, end_of(line));
  }

  const PlainFile& file_;
  std::string head_;
  TableCells lines_;
  std::set<std::string> known_;
};

}  // namespace

TableLayout find_layout(const PlainFile& file, const std::vector<std::string>& known_names) {
  return LayoutFinder(file, known_names).find();
}

std::optional<TableLayout> layout_under(std::string_view header, std::string_view row) {
  const auto fits = [&](const TableLayout& layout) {
    TableCells cells = split_cells(row, layout.separator);
    const bool is_lined_up = layout.separator == '\t' && std::count(cells.begin(), cells.end(), "") > 0 &&
                             std::any_of(layout.columns.begin() + 1, layout.columns.end(),
                                         [](const ColumnHeading& column) { return column.text.empty(); });
    return !is_lined_up && trim_to_width(cells, layout.separator, layout.columns.size());
  };
  const char own = separator_of(header), of_rows = separator_of(row);
  const std::vector<ColumnHeading> separated = headings_in(header, own), words = headings_in(header, any_gap);
  // The rows may use another separator than the header, as NumPy's do.
  for (const TableLayout& layout :
       {TableLayout{separated, own}, TableLayout{separated, any_gap}, TableLayout{separated, of_rows},
        TableLayout{words, any_gap}, TableLayout{words, of_rows},
        TableLayout{aligned_headings_in(header), any_gap}}) {
    if (!layout.columns.empty() && fits(layout)) return layout;
  }
  return std::nullopt;
}

std::int64_t count_stray_lines(const PlainFile& file, const TableLayout& layout, std::int64_t from) {
  FileReader reader(file, std::max(layout.begin, from - 1));
  std::int64_t count = 0;
  TableCells cells;
  try {
    if (from > layout.begin) reader.line();
    while (const std::optional<std::string_view> line = reader.line()) {
      if (holds_no_cells(*line, layout.comment_marks)) continue;
      split_cells(*line, any_gap, cells);
      if (cells.size() != layout.columns.size() || count_numbers(cells) != std::ssize(cells)) ++count;
    }
  } catch (const InputError&) {
    return std::numeric_limits<std::int64_t>::max();  // No table has so long a line.
  }
  return count;
}

}  // namespace curlew::io
