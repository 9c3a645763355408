#include "io/tables/column_heading.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "core/units.hpp"
#include "io/tables/table_cells.hpp"

namespace curlew::io {
namespace {

/// Joins to each name the words that belong to it: a unit in brackets, or COMSOL's "@ I0=10".
TableCells join_words(const TableCells& words) {
  TableCells joined;
  bool is_open = false, has_parameters = false;
  for (const std::string_view word : words) {
    has_parameters =
        word.starts_with('@') || (has_parameters && word.find_first_of("=:") != std::string_view::npos);
    if (!joined.empty() && (is_open || has_parameters || word.find_first_of("([") == 0)) {
      joined.back() = {joined.back().begin(), word.end()};
    } else {
      joined.push_back(word);
    }
    const std::size_t bracket = joined.back().find_last_of("()[]");
    is_open = bracket != std::string_view::npos && bracket == joined.back().find_last_of("([");
  }
  return joined;
}

std::vector<ColumnHeading> parse_headings(const TableCells& cells) {
  std::vector<ColumnHeading> headings(cells.size());
  std::transform(cells.begin(), cells.end(), headings.begin(), ColumnHeading::parse);
  while (!headings.empty() && headings.back().text.empty()) headings.pop_back();
  return headings;
}

}  // namespace

ColumnHeading ColumnHeading::parse(std::string_view text) {
  const auto heading = [&](std::string_view name, std::string unit) {
    name = name.substr(0, name.find_last_not_of(" _,") + 1);
    if (name.ends_with(" in") || name.ends_with("_in")) name.remove_suffix(3);
    return ColumnHeading{std::string(text), std::string(name), std::move(unit)};
  };
  std::string spaced(text.substr(0, text.find('@')));
  constexpr std::string_view no_break_space = "\u00a0";
  for (std::size_t at = 0; (at = spaced.find(no_break_space)) != std::string::npos;) {
    spaced.replace(at, no_break_space.size(), 1, ' ');
  }
  const std::string_view own = trim(spaced);
  if (own.starts_with("Unnamed: ")) return heading("", "");  // a pandas index that was saved twice
  if (const std::size_t open = own.find_last_of("(["), close = own.find_last_of(")]");
      open < close && close + 1 == own.size()) {
    const std::string_view inside = trim(own.substr(open + 1, close - open - 1));
    if (inside == "e") return heading(std::string(own.substr(0, open)) + "_e", "");  // as in charge_e
    const bool is_none = inside == "1" || inside == "-" || inside == "a.u.";
    return heading(own.substr(0, open), is_none ? "" : unit_of_column(inside));
  }
  for (std::size_t gap = 0; (gap = own.find_first_of("_ /", gap + 1)) != std::string_view::npos;) {
    if (std::string unit = unit_of_column(own.substr(gap + 1)); is_unit(unit)) {
      return heading(own.substr(0, own.find_last_not_of(" /", gap) + 1), std::move(unit));
    }
  }
  return {std::string(text), std::string(own), ""};
}

bool ColumnHeading::is_named(std::string_view wanted) const { return column_key(name) == column_key(wanted); }

std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char c) { return c == '_' || c == ' '; });
  return key;
}

std::vector<ColumnHeading> headings_in(std::string_view line, char separator) {
  const TableCells cells = split_cells(line, separator);
  return parse_headings(separator == any_gap ? join_words(cells) : cells);
}

std::vector<ColumnHeading> aligned_headings_in(std::string_view line) {
  TableCells cells;
  for (line = trim(line); !line.empty(); line = trim(line.substr(cells.back().size()))) {
    cells.push_back(line.substr(0, std::min(line.find("  "), line.find('\t'))));
  }
  return parse_headings(cells);
}

}  // namespace curlew::io
