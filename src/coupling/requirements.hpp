// The requirements of PIC particles and of clusters: files, memory and checkpoint size.
#pragma once

#include "config/requirements.hpp"
#include "particles/cluster_settings.hpp"
#include "particles/settings.hpp"
#include "results/dataset.hpp"

namespace curlew {

/// The requirements of a set of `count` particles in a mesh.
Requirements requirements_in_a_mesh(const ParticleSettings& set, double count);
/// The particle snapshots that accompany `frames` frames of a field monitor.
ResultFile snapshot_file(const std::string& monitor, double frames, const std::vector<ParticleSettings>& sets,
                         const RunSize& size);

Requirements requirements_of(const ClusterSettings& set, const RunSize& size);
/// The final states of the clusters' sites, which are streamed to a file.
Dataset dataset_of(const ClusterSettings& set);

}  // namespace curlew
