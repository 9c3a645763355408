// Particle types, numbered as in MCNP.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace curlew::tally {

/// Types are below this, so that a set of them fits a 64-bit mask. Type 0 is any unknown particle.
inline constexpr int particle_type_count = 64;

/// The type for a species' name, a word such as "neutron", or the number itself.
std::optional<int> particle_type_of(std::string_view name);
/// The error message for a name that has no type.
std::string unknown_particle_type(std::string_view name);
/// The names of the types in a bit mask.
std::vector<std::string> names_of_types(std::uint64_t types);

}  // namespace curlew::tally
