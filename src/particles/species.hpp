#pragma once

#include <optional>
#include <string>
#include <vector>

namespace curlew::particles {

struct Species {
  std::string name;
  double charge;  ///< in e
  double mass;    ///< in eV
};

/// What results call a particle that was given by its charge and mass.
inline const std::string custom_species = "custom";

const std::vector<Species>& known_species();
/// Null for an unknown name. A name without its sign, such as "pi", gives the positive species.
const Species* find_species(std::string_view name);
/// Whether the name leaves out the sign that its species has.
inline bool lacks_sign(std::string_view name, const Species& species) {
  return species.name.ends_with('+') && species.name.starts_with(name) && species.name != name;
}
/// The species with the same mass and this sign of charge, or null.
const Species* with_sign(const Species& species, double charge);
/// The error message for a name that `find_species` does not know.
std::string unknown_species(std::string_view name);

}  // namespace curlew::particles
