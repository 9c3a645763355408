#pragma once

#include "mesh/mesh_part.hpp"
#include "parallel/communicator.hpp"
#include "physics/mesh_particle.hpp"

namespace curlew {

/// Where a particle comes out that goes into a face which reads this one.
Gate gate_of(const SentFace& face);

/// Hands each particle to the rank beyond its face, and returns those that arrive. All ranks must call it.
/// Any `cargo` has an item for each, and is replaced by that of the arrivals.
std::vector<MeshParticle> migrate(std::vector<MeshParticle> leavers, const MeshPart& part,
                                  const Communicator& ranks, std::vector<std::string>* cargo = nullptr);

}  // namespace curlew
