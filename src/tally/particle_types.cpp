#include "tally/particle_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace curlew::tally {
namespace {

using NamedType = std::pair<std::string, int>;

/// The first name of each is the one that is reported.
const std::vector<NamedType> named_types{
    {"n", 1},       {"gamma", 2},  {"e-", 3},       {"mu-", 4},      {"e+", 8},     {"p", 9},    {"mu+", 16},
    {"pbar", 19},   {"pi+", 20},   {"K+", 22},      {"d", 31},       {"alpha", 34}, {"pi-", 35}, {"K-", 36},
    {"neutron", 1}, {"photon", 2}, {"electron", 3}, {"positron", 8}, {"proton", 9}};

}  // namespace

std::optional<int> particle_type_of(std::string_view name) {
  for (const auto& [own, type] : named_types) {
    if (own == name) return type;
  }
  const std::int64_t number = to_integer(name).value_or(0);
  return number > 0 && number < particle_type_count ? std::optional(static_cast<int>(number)) : std::nullopt;
}

std::string unknown_particle_type(std::string_view name) {
  std::vector<std::string> names(named_types.size());
  std::ranges::transform(named_types, names.begin(), &NamedType::first);
  return fmt::format("no such particle is known.{} Give {}, or MCNP's number for it.",
                     suggestion(name, names), listed(names, "or"));
}

std::vector<std::string> names_of_types(std::uint64_t types) {
  std::vector<std::string> names;
  for (int type = 0; type < particle_type_count; ++type) {
    if ((types >> type & 1) == 0) continue;
    const auto named = std::ranges::find(named_types, type, &NamedType::second);
    names.push_back(named != named_types.end() ? named->first
                    : type == 0                ? "unnamed"
                                               : fmt::format("type {}", type));
  }
  return names;
}

}  // namespace curlew::tally
