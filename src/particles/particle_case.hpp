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

config::Section particle_section();
ParticleSettings read_particles(const config::Value& value, const ParticleContext& context);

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

}  // namespace curlew::particles
