#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/vec3.hpp"

namespace curlew {

constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_control(char c) { return (c >= 0 && c < ' ') || c == '\x7f'; }

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string_view> split_words(std::string_view text);

/// Parses all of `text` as a finite number in C or Fortran notation, whatever the locale.
std::optional<double> to_real(std::string_view text);
std::optional<std::int64_t> to_integer(std::string_view text);

/// Escapes control characters, so that input cannot send commands to the user's terminal.
std::string printable(std::string_view text);
/// Escapes text for XML and HTML, including attribute values.
std::string as_markup(std::string_view text);
/// Truncates text to a length that suits a message.
std::string excerpt(std::string_view text);
/// "a, b or c", with the given last word.
std::string listed(const std::vector<std::string>& items, std::string_view last_word);
/// Encloses each item in two marks, such as quotes.
std::vector<std::string> enclosed(std::vector<std::string> items, char mark);
/// ` Did you mean "name"?` if one of `known` is close to `word`, or else nothing.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

/// The word for a value of an enumeration, from a list in the same order.
template <class Enumeration>
const std::string& name_of(Enumeration value, const std::vector<std::string>& names) {
  return names[static_cast<std::size_t>(value)];
}

/// "1 face" or "3 faces".
std::string counted(std::int64_t count, std::string_view one, std::string_view many);
std::string format_point(const Point& point);
/// Formats a value with an SI prefix: "2.5 ns".
std::string format_quantity(double value, std::string_view unit);
/// Formats a wall-clock duration: "2 min 5 s".
std::string format_duration(double seconds);

}  // namespace curlew
