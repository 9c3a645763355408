#include "io/tables/table_cells.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace curlew::io {
namespace {

// These are lambdas so that they are inlined into the searches, which read every byte of a table.
constexpr auto is_gap = [](char c) { return is_blank(c) || c == ',' || c == ';'; };
constexpr auto is_padding = [](char c) { return is_gap(c) || c == '"'; };

/// The position of the quote that closes the one at the start of `text`. A doubled quote is an escape.
std::size_t closing_quote(std::string_view text) {
  std::size_t end = text.find('"', 1);
  while (end != std::string_view::npos && text.substr(end).starts_with("\"\"")) end = text.find('"', end + 2);
  return end;
}

/// Such as #DIV/0!, #N/A in any language, or the #### of a narrow column.
bool is_spreadsheet_error(std::string_view cell, bool has_more_cells) {
  if (!cell.starts_with('#') || cell.find(' ') != std::string_view::npos) return false;
  return cell.find_first_of("!?") != std::string_view::npos || cell == "#NV" ||
         (cell.size() == 4 && cell[2] == '/') ||
         (has_more_cells && cell.size() > 2 && cell.find_first_not_of('#') == std::string_view::npos);
}

void split_at_gaps(std::string_view line, TableCells& cells) {
  const char* const end = line.data() + line.size();
  for (const char* start = line.data(); (start = std::find_if_not(start, end, is_gap)) != end;) {
    const std::string_view rest(start, end);
    if (const std::size_t close = *start == '"' ? closing_quote(rest) : rest.size(); close < rest.size()) {
      if (close > 1) cells.push_back(trim(rest.substr(1, close - 1)));
      start += close + 1;
      continue;
    }
    const std::string_view word(start, std::find_if(start, end, is_gap));
    if (*start == '#' && !cells.empty() && !is_spreadsheet_error(word, false)) return;
    cells.push_back(word);
    start += word.size();
  }
}

void split_at_separators(std::string_view line, char separator, TableCells& cells) {
  for (std::size_t start = 0; start <= line.size();) {
    while (start < line.size() && line[start] == ' ') ++start;
    const std::string_view rest = line.substr(start);
    const std::size_t end = rest.find(separator, rest.starts_with('"') ? closing_quote(rest) : 0);
    std::string_view cell = trim(rest.substr(0, end));
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') {
      cell = trim(cell.substr(1, cell.size() - 2));
    } else if (end == std::string_view::npos) {
      cell = trim(cell.substr(0, cell.find(" #")));
    }
    cells.push_back(cell);
    start += std::min(end, rest.size()) + 1;
  }
}

}  // namespace

char separator_of(std::string_view line) {
  // The comma has the lowest priority, since text and names hold commas too.
  char separator = any_gap;
  bool is_quoted = false;
  int depth = 0;
  for (const char c : trim(line)) {
    is_quoted = is_quoted != (c == '"');
    depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
    if (is_quoted || depth > 0) continue;
    if (c == ';' || (separator == any_gap && c == '\t')) return c;
    if (c == ',' && separator == any_gap) separator = c;
  }
  // A pair of bars may be a modulus, as in |E|.
  const bool has_bars = std::ranges::count(line, '|') > 2 || line.find(" | ") != std::string_view::npos;
  return separator == any_gap && has_bars ? '|' : separator;
}

void split_cells(std::string_view line, char separator, TableCells& cells) {
  cells.clear();
  if (separator == any_gap) {
    split_at_gaps(line, cells);
  } else {
    split_at_separators(line, separator, cells);
  }
}

TableCells split_cells(std::string_view line, char separator) {
  TableCells cells;
  split_cells(line, separator, cells);
  return cells;
}

bool trim_to_width(TableCells& cells, char separator, std::size_t width) {
  // Several tabs in a row may only align a cell.
  if (separator == '\t' && cells.size() > width &&
      cells.size() - std::count(cells.begin(), cells.end(), "") == width) {
    std::erase(cells, "");
  }
  while (cells.size() > width && cells.back().empty()) cells.pop_back();
  return cells.size() == width;
}

std::optional<std::string_view> comment_in(std::string_view line, std::string_view marks) {
  const std::string_view text(std::find_if_not(line.begin(), line.end(), is_padding), line.end());
  if (text.empty() || marks.find(text.front()) == std::string_view::npos) return std::nullopt;
  const std::size_t end = std::min(text.find_first_of(",;\t\""), text.size());
  if (is_spreadsheet_error(text.substr(0, end), !std::all_of(text.begin() + end, text.end(), is_padding))) {
    return std::nullopt;
  }
  return text.substr(std::min(text.find_first_not_of(text.front()), text.size()));
}

bool holds_no_cells(std::string_view line, std::string_view comment_marks) {
  const std::string_view text(std::find_if_not(line.begin(), line.end(), is_padding), line.end());
  if (text.empty()) return true;
  if (text.front() >= '0' && text.front() <= '9') return false;
  const auto is_drawn = [](char c) {
    return is_padding(c) || c == '-' || c == '=' || c == '|' || c == ':' || c == '+';
  };
  return std::all_of(text.begin(), text.end(), is_drawn) || text.starts_with("```") ||
         comment_in(text, comment_marks);
}

std::optional<double> number_in_cell(std::string_view cell) {
  if (const std::optional<double> number = to_real(cell)) return number;
  if (constexpr std::string_view minus = "\u2212"; cell.starts_with(minus)) {
    return to_real(std::string(cell).replace(0, minus.size(), 1, '-'));
  }
  const std::string word = lower_case(cell);
  return word.empty() || word == "nan" || word == "-nan" ? std::optional<double>(NAN) : std::nullopt;
}

}  // namespace curlew::io
