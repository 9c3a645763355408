#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

namespace curlew {
namespace {

template <class Number>
std::optional<Number> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Fortran writes a D for the E, or drops it before three digits: 0.12345-100.
std::string with_c_exponent(std::string_view text) {
  const std::size_t letter = text.find_first_of("dD"), sign = text.find_last_of("+-");
  if (letter != std::string_view::npos) {
    return fmt::format("{}e{}", text.substr(0, letter), text.substr(letter + 1));
  }
  const bool lacks_letter =
      sign != std::string_view::npos && sign + 4 == text.size() && text.find('.') < sign;
  return lacks_letter ? fmt::format("{}e{}", text.substr(0, sign), text.substr(sign)) : "";
}

/// Levenshtein's distance.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.emplace_back(text.begin(), std::find_if(text.begin(), text.end(), is_blank));
  }
  return words;
}

std::optional<double> to_real(std::string_view text) {
  std::optional<double> value = to_number<double>(text);
  if (!value) value = to_number<double>(with_c_exponent(text));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> to_integer(std::string_view text) { return to_number<std::int64_t>(text); }

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    result += is_control(c) ? fmt::format("\\x{:02x}", static_cast<int>(c)) : std::string(1, c);
  }
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 100;
  return printable(text.substr(0, longest)) + (text.size() > longest ? "..." : "");
}

std::string listed(const std::vector<std::string>& items, std::string_view last_word) {
  std::string result;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) result += i + 1 < items.size() ? ", " : fmt::format(" {} ", last_word);
    result += items[i];
  }
  return result;
}

std::vector<std::string> enclosed(std::vector<std::string> items, char mark) {
  for (std::string& item : items) item = fmt::format("{0}{1}{0}", mark, item);
  return items;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  const std::string typed = lower_case(word);
  const std::string* nearest = nullptr;
  std::size_t least = std::min(typed.size(), typed.size() / 4 + 2);
  for (const std::string& name : known) {
    if (const std::size_t distance = edit_distance(typed, lower_case(name)); distance < least) {
      least = distance;
      nearest = &name;
    }
  }
  return nearest == nullptr ? "" : fmt::format(" Did you mean \"{}\"?", *nearest);
}

std::string counted(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string format_point(const Point& point) {
  return fmt::format("({:.7g}, {:.7g}, {:.7g})", point.x, point.y, point.z);
}

std::string format_quantity(double value, std::string_view unit) {
  constexpr std::array prefixes{"a", "f", "p", "n", "u", "m", "", "k", "M", "G", "T", "P"};
  constexpr int plain = 6;
  constexpr double rounds_up = 1.00005;  // 999.99 prints as 1000, so it takes the next prefix
  const double thousands = value == 0 ? 0 : std::floor(std::log10(std::abs(value) * rounds_up) / 3);
  if (!(thousands >= -plain && thousands + plain < prefixes.size())) {
    return fmt::format("{:.4g} {}", value, unit);
  }
  return fmt::format("{:.4g} {}{}", value / std::pow(1000, thousands),
                     prefixes[static_cast<int>(thousands) + plain], unit);
}

std::string format_duration(double seconds) {
  if (seconds < 10) return fmt::format("{:.2f} s", seconds);
  const auto whole = std::llround(seconds);
  if (whole < 120) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::string as_markup(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

}  // namespace curlew
