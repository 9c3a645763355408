// The [[clusters]] tables of a case.
#pragma once

#include "config/table.hpp"
#include "particles/clusters/cluster_settings.hpp"
#include "particles/particle_case.hpp"
#include "particles/settings.hpp"

namespace curlew::particles {

std::vector<config::Section> cluster_sections();
ClusterSettings read_clusters(const config::Value& value, const SwimSettings& swim,
                              const ParticleContext& context);

}  // namespace curlew::particles
