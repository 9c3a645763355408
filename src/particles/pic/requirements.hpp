// The requirements of PIC particles: files, memory and checkpoint size.
#pragma once

#include "config/requirements.hpp"
#include "particles/settings.hpp"

namespace curlew::particles {

/// The requirements of a set of `count` particles in a mesh.
config::Requirements requirements_in_a_mesh(const ParticleSettings& set, double count);
/// The particle snapshots that accompany `frames` frames of a field monitor.
config::ResultFile snapshot_file(const std::string& monitor, double frames,
                                 const std::vector<ParticleSettings>& sets, const config::RunSize& size);

}  // namespace curlew::particles
