#include "io/files/decimal_commas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

namespace curlew::io {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool has_a_decimal_comma(std::string_view word) {
  const std::size_t comma = word.find(',');
  if (comma == 0 || comma >= word.size() - 1 || !is_digit(word[comma - 1]) || !is_digit(word[comma + 1])) {
    return false;
  }
  std::string number(word);
  number[comma] = '.';
  return to_real(number).has_value();
}

/// Whether the mark could be a thousands separator, as in 12,345 or -1.000.
bool may_be_grouped(std::string_view number) {
  if (number.find_first_of("+-") == 0) number.remove_prefix(1);
  const std::size_t mark = number.find_first_of(",.");
  return mark >= 1 && mark <= 3 && number[0] != '0' && number.size() == mark + 4 &&
         std::all_of(number.begin() + mark + 1, number.end(), is_digit);
}

/// The numbers in a line. Empty unless it is a row of numbers in which commas are not the separator.
std::vector<std::string_view> numbers_in(std::string_view line) {
  const bool commas_may_part = line.find_first_of(";\t") == std::string_view::npos;
  const bool is_quoted = commas_may_part && line.find('"') != std::string_view::npos;
  const std::string_view gaps = is_quoted ? "\"" : " \t\r;\"";

  std::vector<std::string_view> numbers;
  std::size_t others = 0;
  bool is_in_text = false;
  for (std::size_t start = 0; (start = line.find_first_not_of(gaps, start)) != std::string_view::npos;) {
    const std::string_view word = line.substr(start, line.find_first_of(gaps, start) - start);
    start += word.size();
    const bool is_number = to_real(word) || has_a_decimal_comma(word);
    const bool continues_text = std::exchange(is_in_text, !is_number) && !commas_may_part;
    if (is_number) {
      const bool is_in_quotes = std::ranges::count(line.substr(0, start), '"') % 2 == 1;
      if (!is_quoted || is_in_quotes) numbers.push_back(word);
    } else if (!is_quoted) {
      if (commas_may_part && word.find(',') != std::string_view::npos) return {};
      if (!continues_text) ++others;
    }
  }
  if (!is_quoted && numbers.size() <= std::max<std::size_t>(others, 1)) numbers.clear();
  return numbers;
}

}  // namespace

bool DecimalCommas::may_be_in(std::string_view head) {
  if (head.find_first_of(",;") == std::string_view::npos) return false;
  std::string lines(
      head.substr(0, head.find('\n') == std::string_view::npos ? head.size() : head.rfind('\n')));
  DecimalCommas trial;
  trial.replace(lines);
  return trial.comma_.is_used() || (trial.has_semicolons_ && !trial.point_.is_used());
}

void DecimalCommas::replace(std::string& lines) {
  for (std::size_t start = 0; start < lines.size();) {
    const std::string_view line = std::string_view(lines).substr(start, lines.find('\n', start) - start);
    start += line.size() + 1;
    ++line_;
    constexpr std::size_t longest_row = 1 << 14;
    if (line.size() > longest_row || trim(line).find_first_of("#%") == 0) continue;

    const std::vector<std::string_view> numbers = numbers_in(line);
    has_semicolons_ = has_semicolons_ || (!numbers.empty() && line.find(';') != std::string_view::npos);
    for (const std::string_view number : numbers) {
      const std::size_t place = number.find_first_of(",.");
      if (place == std::string_view::npos) continue;
      Mark& mark = number[place] == ',' ? comma_ : point_;
      if (!may_be_grouped(number)) {
        mark.is_decimal = true;
      } else if (mark.doubtful.empty()) {
        mark = {mark.is_decimal, std::string(number), line_};
      }
      lines[number.data() - lines.data() + place] = '.';
    }
  }
}

void DecimalCommas::finish(const std::string& file) const {
  const bool doubts_comma = !comma_.is_decimal && comma_.is_used() && (point_.is_used() || !has_semicolons_);
  const bool doubts_point = !point_.is_decimal && point_.is_used() && comma_.is_used();
  if (!doubts_comma && !doubts_point) return;
  const Mark& mark = doubts_comma ? comma_ : point_;
  throw InputError(Origin{fmt::format("{}:{}", file, mark.line)},
                   fmt::format("\"{}\" is ambiguous: its {} may be the decimal mark, or may group thousands. "
                               "Save the file with decimal points, and no grouping.",
                               mark.doubtful, doubts_comma ? "comma" : "point"));
}

}  // namespace curlew::io
