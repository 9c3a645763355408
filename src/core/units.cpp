#include "core/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numbers>
#include <optional>
#include <set>

#include "core/text.hpp"

namespace curlew {
namespace {

/// factor × 10^exponent of the SI unit. The power of ten stays apart so that "10 ns" is exactly 1e-8.
struct Unit {
  Dimension dimension;
  double factor = 1;
  int exponent = 0;

  double in_si(double value) const {
    // Shifting the decimal exponent in text rounds only once.
    const std::string digits = fmt::format("{}", value * factor);
    const std::size_t mark = std::min(digits.find('e'), digits.size());
    const int own = mark < digits.size() ? std::stoi(digits.substr(mark + 1)) : 0;
    return to_real(fmt::format("{}e{}", digits.substr(0, mark), own + exponent))
        .value_or(value * factor * std::pow(10.0, exponent));
  }

  Unit times(const Unit& other, int power) const {
    const Dimension &a = dimension, &b = other.dimension;
    return {{a.metre + power * b.metre, a.second + power * b.second, a.volt + power * b.volt,
             a.ampere + power * b.ampere, a.electronvolt + power * b.electronvolt,
             a.kilogram + power * b.kilogram},
            factor * std::pow(other.factor, power),
            exponent + power * other.exponent};
  }
};

struct Symbol {
  std::string_view name;
  Unit unit;
  bool takes_prefix;
};

constexpr std::array symbols{
    Symbol{"m", {{.metre = 1}}, true},
    Symbol{"s", {{.second = 1}}, true},
    Symbol{"V", {{.volt = 1}}, true},
    Symbol{"A", {{.ampere = 1}}, true},
    Symbol{"Hz", {{.second = -1}}, true},
    Symbol{"S", {{.volt = -1, .ampere = 1}}, true},
    Symbol{"ohm", {quantity::resistance.dimension}, true},
    Symbol{"Ohm", {quantity::resistance.dimension}, true},
    Symbol{"\u03a9", {quantity::resistance.dimension}, true},
    Symbol{"\u2126", {quantity::resistance.dimension}, true},
    Symbol{"H", {quantity::inductance.dimension}, true},
    Symbol{"F", {quantity::capacitance.dimension}, true},
    Symbol{"C", {quantity::charge.dimension}, true},
    Symbol{"W", {quantity::power.dimension}, true},
    Symbol{"J", {quantity::stored_energy.dimension}, true},
    Symbol{"T", {quantity::flux_density.dimension}, true},
    Symbol{"G", {quantity::flux_density.dimension, 1, -4}, true},
    Symbol{"eV", {{.electronvolt = 1}}, true},
    Symbol{"g", {{.kilogram = 1}, 1, -3}, true},
    Symbol{"u", {{.kilogram = 1}, 1.66053906660, -27}, false},
    Symbol{"min", {{.second = 1}, 60}, false},
    Symbol{"h", {{.second = 1}, 3600}, false},
    Symbol{"rad", {}, true},
    Symbol{"deg", {{}, std::numbers::pi / 180}, false},
    Symbol{"in", {{.metre = 1}, 254, -4}, false},
    Symbol{"mil", {{.metre = 1}, 254, -7}, false},
    Symbol{"ft", {{.metre = 1}, 3048, -4}, false},
};

struct Prefix {
  std::string_view name;
  int exponent;
};

// Micro has three spellings: u, the micro sign, and the Greek letter.
constexpr std::array<Prefix, 14> prefixes{{{"a", -18},
                                           {"f", -15},
                                           {"p", -12},
                                           {"n", -9},
                                           {"u", -6},
                                           {"\u00b5", -6},
                                           {"\u03bc", -6},
                                           {"m", -3},
                                           {"c", -2},
                                           {"k", 3},
                                           {"M", 6},
                                           {"G", 9},
                                           {"T", 12},
                                           {"P", 15}}};

/// Rules out Mm, Ms, MT and larger, which are most likely mm, ms or mT in the wrong letter case.
bool is_in_use(const Prefix& prefix, const Symbol& symbol) {
  return prefix.exponent <= 3 || (symbol.name != "m" && symbol.name != "s" && symbol.name != "T");
}

std::optional<Unit> find_simple_unit(std::string_view text) {
  for (const Symbol& symbol : symbols) {
    if (text == symbol.name) return symbol.unit;
    if (!symbol.takes_prefix || !text.ends_with(symbol.name)) continue;
    for (const Prefix& prefix : prefixes) {
      if (text.substr(0, text.size() - symbol.name.size()) == prefix.name && is_in_use(prefix, symbol)) {
        return Unit{symbol.unit.dimension, symbol.unit.factor, symbol.unit.exponent + prefix.exponent};
      }
    }
  }
  return std::nullopt;
}

/// Simple units with blanks or stars between them, each of which may have a power, as in "m^2" or "m2".
std::optional<Unit> find_product(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '*', ' ');
  std::optional<Unit> product;
  for (std::string_view word : split_words(spaced)) {
    int power = 1;
    if (word.ends_with('2') || word.ends_with('3')) {
      power = word.back() - '0';
      word.remove_suffix(1);
      if (word.ends_with('-')) {
        power = -power;
        word.remove_suffix(1);
      }
      if (word.ends_with('^')) word.remove_suffix(1);
    }
    const auto unit = find_simple_unit(word);
    if (!unit) return std::nullopt;
    product = product.value_or(Unit{}).times(*unit, power);
  }
  return product;
}

std::optional<Unit> find_unit(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto above = slash == 0 ? Unit{} : find_product(text.substr(0, slash));
  if (slash == std::string_view::npos) return above;
  const auto below = find_product(text.substr(slash + 1));
  return above && below ? std::optional(above->times(*below, -1)) : std::nullopt;
}

std::optional<Unit> find_as_written(std::string_view text, const Quantity& kind) {
  for (const auto& [power, ending] : {std::pair<int, std::string_view>{1, "/c"}, {2, "/c^2"}, {2, "/c2"}}) {
    if (kind.over_c == power && text.ends_with(ending)) text.remove_suffix(ending.size());
  }
  const auto unit = find_unit(text);
  return unit && unit->dimension == kind.dimension ? unit : std::nullopt;
}

/// The simple units that differ from a word only in letter case.
std::vector<std::string> spellings_of(std::string_view word) {
  std::vector<std::string> spellings;
  const auto offer = [&](std::string name) {
    if (lower_case(name) == lower_case(word)) spellings.push_back(std::move(name));
  };
  offer("c");
  for (const Symbol& symbol : symbols) {
    offer(std::string(symbol.name));
    for (const Prefix& prefix : prefixes) {
      if (symbol.takes_prefix && is_in_use(prefix, symbol) && !(symbol.name == "G" && prefix.exponent > 3)) {
        offer(fmt::format("{}{}", prefix.name, symbol.name));
      }
    }
  }
  return spellings;
}

/// The units of this kind that the text may mean: the one that it spells exactly, or else all that it spells
/// in another letter case.
std::vector<std::pair<std::string, Unit>> readings_of(std::string_view text, const Quantity& kind) {
  if (const auto unit = find_as_written(text, kind)) return {{std::string(text), *unit}};
  constexpr std::size_t longest = 12;
  std::vector<std::string> starts(text.size() > longest ? 0 : 1);
  while (!text.empty() && !starts.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(" */^-23"));
    const std::string_view gap = text.substr(word.size(), 1);
    std::vector<std::string> longer;
    for (const std::string& spelling : word.empty() ? std::vector<std::string>(1) : spellings_of(word)) {
      for (const std::string& start : starts) longer.push_back(fmt::format("{}{}{}", start, spelling, gap));
    }
    starts = std::move(longer);
    text.remove_prefix(word.size() + gap.size());
  }

  std::vector<std::pair<std::string, Unit>> readings;
  for (const std::string& spelling : starts) {
    const auto unit = find_as_written(spelling, kind);
    if (unit && (readings.empty() || readings.back().second.in_si(1) != unit->in_si(1))) {
      readings.emplace_back(spelling, *unit);
    }
  }
  return readings;
}

Unit expect_unit(std::string_view text, const Quantity& expected, const Origin& origin) {
  const auto readings = readings_of(text, expected);
  if (readings.empty()) {
    throw InputError(origin, fmt::format("\"{}\" is not a unit for {}. Use one such as {}.", excerpt(text),
                                         expected.name, expected.some_units));
  }
  if (readings.size() > 1) {
    throw InputError(
        origin, fmt::format("\"{}\" is ambiguous: it may be {} or {}. Write it with its own letter case.",
                            excerpt(text), readings[0].first, readings[1].first));
  }
  return readings[0].second;
}

/// The symbol of a unit that is written out, such as "kilogauss". Any other word stays as it is.
std::string symbol_of(std::string_view word) {
  using Spelling = std::pair<std::string_view, std::string_view>;
  constexpr std::array multiples{Spelling{"", ""},       Spelling{"nano", "n"},  Spelling{"micro", "u"},
                                 Spelling{"milli", "m"}, Spelling{"centi", "c"}, Spelling{"kilo", "k"},
                                 Spelling{"mega", "M"},  Spelling{"giga", "G"}};
  constexpr std::array names{Spelling{"metre", "m"}, Spelling{"meter", "m"},   Spelling{"micron", "um"},
                             Spelling{"inch", "in"}, Spelling{"inches", "in"}, Spelling{"tesla", "T"},
                             Spelling{"gauss", "G"}, Spelling{"volt", "V"},    Spelling{"second", "s"},
                             Spelling{"hertz", "Hz"}};
  const std::string lower = lower_case(word);
  for (const auto& [multiple, prefix] : multiples) {
    if (!lower.starts_with(multiple)) continue;
    const std::string_view rest = std::string_view(lower).substr(multiple.size());
    for (const auto& [name, symbol] : names) {
      if (rest == name || (rest.ends_with('s') && rest.substr(0, rest.size() - 1) == name)) {
        return fmt::format("{}{}", prefix, symbol);
      }
    }
  }
  return std::string(word);
}

struct NumberAndUnit {
  std::optional<double> number;
  std::string_view unit;
};

NumberAndUnit split_quantity(std::string_view text) {
  text = trim(text);
  const char* const start = text.data() + (text.starts_with('+') ? 1 : 0);
  double ignored = 0;
  const std::size_t length = std::from_chars(start, text.data() + text.size(), ignored).ptr - text.data();
  const std::string_view first_word = text.substr(0, text.find(' '));  // which may have Fortran's exponent
  const std::string_view number = to_real(first_word) ? first_word : text.substr(0, length);
  return {to_real(number), trim(text.substr(number.size()))};
}

}  // namespace

double parse_unit(std::string_view unit, const Quantity& expected, const Origin& origin) {
  return expect_unit(unit, expected, origin).in_si(1);
}

double parse_quantity(std::string_view text, const Quantity& expected, const Origin& origin) {
  const NumberAndUnit parts = split_quantity(text);
  if (parts.unit.starts_with(',')) {
    throw InputError(origin, "a number may not hold a comma. Use a decimal point.");
  }
  if (!parts.number || parts.unit.empty()) {
    throw InputError(origin, fmt::format("expected {}. Write a number without quotes, or a number and a unit "
                                         "({}) in quotes.",
                                         expected.name, expected.some_units));
  }
  const double value = expect_unit(parts.unit, expected, origin).in_si(*parts.number);
  if (!std::isfinite(value)) throw InputError(origin, "the number is too large. Check its exponent.");
  return value;
}

std::string unit_of_column(std::string_view ending) {
  const std::string lower = lower_case(ending);
  for (const std::string_view over : {"_per_", " per ", "/"}) {
    if (const std::size_t place = lower.find(over); place != std::string::npos) {
      return fmt::format("{}/{}", symbol_of(trim(ending.substr(0, place))),
                         symbol_of(trim(ending.substr(place + over.size()))));
    }
  }
  return symbol_of(ending);
}

bool is_unit(std::string_view text) {
  static const std::set<std::string> known = [] {
    std::set<std::string> words;
    for (const Symbol& symbol : symbols) {
      words.insert(lower_case(symbol.name));
      for (const Prefix& prefix : prefixes) {
        if (symbol.takes_prefix) words.insert(lower_case(fmt::format("{}{}", prefix.name, symbol.name)));
      }
    }
    return words;
  }();
  const std::string lower = lower_case(text);
  const std::size_t slash = lower.find('/');
  const std::string below = slash == std::string::npos ? "c" : lower.substr(slash + 1);
  return known.contains(lower.substr(0, slash)) && (below == "c" || known.contains(below));
}

bool has_unit_of(std::string_view text, const Quantity& kind) {
  return !readings_of(split_quantity(text).unit, kind).empty();
}

bool is_quantity(std::string_view text) {
  const NumberAndUnit parts = split_quantity(text);
  return parts.number && find_unit(parts.unit);
}

}  // namespace curlew
