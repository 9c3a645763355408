// Particles by MCNP's numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace curlew {

/// Types are below this, so that a set of them is one word. 0 stands for any that is not known.
inline constexpr int particle_type_count = 64;

/// By a species' name, a word such as "neutron", or the number itself.
std::optional<int> particle_type_of(std::string_view name);
/// What to say of a name that has none.
std::string unknown_particle_type(std::string_view name);
/// Of a set with a bit for each.
std::vector<std::string> names_of_types(std::uint64_t types);

}  // namespace curlew
