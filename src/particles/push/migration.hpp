#pragma once

#include "mesh/partition/mesh_part.hpp"
#include "parallel/communicator.hpp"
#include "particles/push/mesh_particle.hpp"

namespace curlew::particles {

/// The map for a particle that arrives at this face, from its periodic partner or from another rank.
PeriodicMap periodic_map_of(const mesh::SentFace& face);

/// Sends each particle to the rank across its face, and returns those that arrive. It is collective. `cargo`,
/// if given, has one item for each leaver, and is replaced by the items of the arrivals.
std::vector<MeshParticle> migrate(std::vector<MeshParticle> leavers, const mesh::MeshPart& part,
                                  const parallel::Communicator& ranks,
                                  std::vector<std::string>* cargo = nullptr);

}  // namespace curlew::particles
