// The [[particles]] tables of a case.
#pragma once

#include "config/requirements.hpp"
#include "config/table.hpp"
#include "particles/settings.hpp"
#include "results/dataset.hpp"

namespace curlew::particles {

/// What the rest of a case says about its particles.
struct ParticleContext {
  bool has_mesh;
  bool is_single_precision;
};

/// A [[particles]] table chooses the type whose first key it gives, or else the first type.
struct ParticleSourceType {
  std::vector<config::Key> keys;  ///< in addition to those that the types share
  std::function<ParticleSourceRecipe(const config::Table&, const std::optional<Species>&)> read;
  bool needs_a_mesh = false, needs_a_current = false, may_name_species = false;
};

config::Section particle_section(const std::vector<ParticleSourceType>& types);
ParticleSettings read_particles(const config::Value& value, const std::vector<ParticleSourceType>& types,
                                const ParticleContext& context);

/// The number of particles. For a file, it is estimated from the first rows.
double expected_count(const ParticleSettings& set);
/// The requirements of tracking without a mesh. That runs in rounds, so memory does not limit it.
config::Requirements requirements_of(const ParticleSettings& set, double count);
/// The final states, which stream to their file.
results::Dataset dataset_of(const ParticleSettings& set);

// These values need their unit, and are returned in eV.
double read_mass(const config::Value& value);
double read_temperature(const config::Value& value);
const Species& named_species(const config::Value& value);

// The sources share these readers.
inline constexpr Quantity a_speed{{.metre = 1, .second = -1}, "a speed", "m/s or km/s"};
Vec3<double> read_momentum(const config::Value& value);
Formula read_formula(const config::Value& value, const Quantity& kind);
inline std::int64_t read_count(const config::Table& table) {
  return table["count"].integer(1, 1'000'000'000'000);
}
double read_temperature_of(const config::Table& table, const Species& species);
double read_size_of_momentum(const config::Value& kinetic_energy, const Species& species);
/// The mean momentum, or nullopt if no key gives both its size and its direction.
std::optional<Vec3<double>> read_drift(const config::Table& table, const Species& species);

}  // namespace curlew::particles
