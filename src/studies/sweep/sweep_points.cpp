#include "studies/sweep/sweep_points.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/checksum.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace curlew::studies {
namespace {

/// Splits at the commas that lie outside all brackets and quotes.
std::vector<std::string> split_at_commas(std::string_view list) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  for (const char c : list) {
    if (quote == 0 && (c == '[' || c == '{' || c == '(')) ++depth;
    if (quote == 0 && (c == ']' || c == '}' || c == ')')) --depth;
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) quote = quote == 0 ? c : char{0};
    if (c == ',' && depth == 0 && quote == 0) {
      values.emplace_back();
    } else {
      values.back() += c;
    }
  }
  return values;
}

std::vector<std::string> values_in(std::string_view list, const Origin& origin) {
  std::vector<std::string> values = split_at_commas(list);
  for (std::string& value : values) value = std::string(trim(value));
  for (const std::string& value : values) {
    if (value.empty()) {
      throw InputError(origin, "expected KEY=V1,V2,..., as in length=15,16,17, with no value left out.");
    }
    if (std::ranges::count(values, value) > 1) {
      throw InputError(origin, fmt::format("{} is listed twice.", excerpt(value)));
    }
  }
  return values;
}

/// The settings themselves where they are plain enough, and otherwise what is plain of them with a checksum.
std::string folder_for(const std::string& settings) {
  constexpr std::size_t longest = 120;
  std::string name;
  for (const char c : settings) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 ||
        std::string_view("._=+-").find(c) != std::string_view::npos) {
      name += c;
    }
  }
  if (name == settings && name.size() <= longest && name == lower_case(name)) return name;
  Checksum sum;
  sum.add(settings);
  return fmt::format("{}_{:08x}", name.substr(0, longest), sum.value());
}

}  // namespace

SweepPlan::SweepPlan(const std::vector<std::string>& over, const std::vector<std::string>& parameters,
                     const std::string& parameter_table)
    : points(1) {
  for (const std::string& axis : over) {
    const Origin origin{"--over " + excerpt(axis)};
    const std::size_t equals = axis.find('=');
    const std::string key(trim(axis.substr(0, equals)));
    const std::vector<std::string> values =
        values_in(equals == std::string::npos ? "" : axis.substr(equals + 1), origin);
    if (std::ranges::count(keys, key) > 0) {
      throw InputError(origin, "this key is swept twice. Give all its values in one list.");
    }
    if (constexpr std::size_t most_points = 10'000; points.size() * values.size() > most_points) {
      throw InputError(origin, "a sweep may have 10,000 runs. Give fewer values.");
    }
    keys.push_back(key);
    const std::string path =
        std::ranges::count(parameters, key) > 0 ? fmt::format("{}.{}", parameter_table, key) : key;
    std::string label = key.starts_with(parameter_table + ".") ? key.substr(parameter_table.size() + 1) : key;
    std::erase_if(label, [](char c) { return c == '[' || c == ']'; });
    std::vector<SweepPoint> all;
    for (const SweepPoint& earlier : points) {
      for (const std::string& value : values) {
        SweepPoint& point = all.emplace_back(earlier);
        point.values.push_back(value);
        point.overrides.push_back(fmt::format("{}={}", path, value));
        point.folder += fmt::format("{}{}={}", point.folder.empty() ? "" : "_", label, value);
      }
    }
    points = std::move(all);
  }
  for (SweepPoint& point : points) point.folder = folder_for(point.folder);
}

}  // namespace curlew::studies
