#pragma once

#include "coupling/kinds.hpp"
#include "coupling/particle_record.hpp"
#include "coupling/pic_setup.hpp"
#include "monitors/time_grid.hpp"

namespace curlew {

/// The initial states of a rank's particles. They depend on the seed, and not on the partition.
struct LoadedParticles {
  Kinds kinds;
  std::vector<MeshParticle> inside;
  std::vector<ParticleRecord> outside;  ///< Each that misses the mesh or the tracking volume is on one rank.
};

/// Adds one set's particles, collectively. Only a set with a `current` uses `grid`.
void load_particles(const PicSetup& setup, int set, const TimeGrid& grid, LoadedParticles& loaded);

}  // namespace curlew
