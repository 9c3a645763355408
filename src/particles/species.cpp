#include "particles/species.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "particles/energy_loss.hpp"

namespace curlew::particles {

const std::vector<Species>& known_species() {
  // From the Particle Data Group (2022) and CODATA 2018.
  constexpr double muon = 105658375.5, pion = 139570390, kaon = 493677000, proton = 938272088.16;
  static const std::vector<Species> all{{"e-", -1, electron_mass_ev},
                                        {"e+", 1, electron_mass_ev},
                                        {"mu-", -1, muon},
                                        {"mu+", 1, muon},
                                        {"pi-", -1, pion},
                                        {"pi+", 1, pion},
                                        {"K-", -1, kaon},
                                        {"K+", 1, kaon},
                                        {"p", 1, proton},
                                        {"pbar", -1, proton},
                                        {"d", 1, 1875612942.57},
                                        {"alpha", 2, 3727379406.6},
                                        {"n", 0, 939565420.52},
                                        {"gamma", 0, 0}};
  return all;
}

const Species* find_species(std::string_view name) {
  for (const auto& [word, symbol] : {std::pair{"electron", "e-"},
                                     {"positron", "e+"},
                                     {"proton", "p"},
                                     {"antiproton", "pbar"},
                                     {"deuteron", "d"},
                                     {"neutron", "n"},
                                     {"photon", "gamma"}}) {
    if (name == word) name = symbol;
  }
  for (const Species& species : known_species()) {
    const bool is_its_stem = species.name.ends_with('+') && species.name.size() == name.size() + 1 &&
                             species.name.starts_with(name);
    if (species.name == name || is_its_stem) return &species;
  }
  return nullptr;
}

const Species* with_sign(const Species& species, double charge) {
  for (const Species& other : known_species()) {
    if (other.mass == species.mass && other.charge * charge > 0) return &other;
  }
  return nullptr;
}

std::string unknown_species(std::string_view name) {
  std::vector<std::string> names;
  for (const Species& species : known_species()) names.push_back(species.name);
  return fmt::format("there is no such species.{} They are {}.", suggestion(name, names),
                     listed(names, "and"));
}

}  // namespace curlew::particles
