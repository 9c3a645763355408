#pragma once

#include "core/log.hpp"
#include "coupling/kinds.hpp"
#include "mesh/mesh_part.hpp"
#include "monitors/time_grid.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

/// Where and when particles start. That depends on the seed, and not on the ranks.
struct Starts {
  std::vector<MeshParticle> own;
  std::vector<ParticleRecord> outside;  ///< the mesh or the volume; each is on one rank
};

struct StartContext {
  const MeshPart& part;
  std::uint64_t seed;
  const Communicator& ranks;
  Log& log;
};

/// Adds those of one set. Only one with a current needs the run's steps. All ranks must call it.
void add_starts(const ParticleSettings& settings, int set, const TimeGrid& grid, const StartContext& context,
                Kinds& kinds, Starts& starts);

}  // namespace curlew
