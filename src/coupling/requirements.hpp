// What particles in a mesh, and clusters, need of a run.
#pragma once

#include "config/requirements.hpp"
#include "particles/cluster_settings.hpp"
#include "particles/settings.hpp"
#include "results/dataset.hpp"

namespace curlew {

/// Of a set of so many particles in a mesh.
Requirements requirements_in_a_mesh(const ParticleSettings& set, double count);
/// What a monitor with so many frames of the fields writes of the particles.
ResultFile snapshot_file(const std::string& monitor, double frames, const std::vector<ParticleSettings>& sets,
                         const RunSize& size);

Requirements requirements_of(const ClusterSettings& set, const RunSize& size);
/// The final states of their sites, which stream to their file.
Dataset dataset_of(const ClusterSettings& set);

}  // namespace curlew
