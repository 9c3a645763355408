// The [[clusters]] tables of a case.
#pragma once

#include "config/table.hpp"
#include "particles/cluster_settings.hpp"
#include "particles/particle_case.hpp"
#include "particles/settings.hpp"

namespace curlew {

std::vector<Section> cluster_sections();
ClusterSettings read_clusters(const Value& value, const SwimSettings& swim, const ParticleContext& context);

}  // namespace curlew
