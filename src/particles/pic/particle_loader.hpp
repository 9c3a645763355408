#pragma once

#include "monitors/time_grid.hpp"
#include "particles/pic/pic_setup.hpp"
#include "particles/push/kinds.hpp"
#include "particles/push/particle_record.hpp"

namespace curlew::particles {

/// The initial states of a rank's particles. They depend on the seed, and not on the partition.
struct LoadedParticles {
  Kinds kinds;
  std::vector<MeshParticle> inside;
  std::vector<ParticleRecord> outside;  ///< Each that misses the mesh or the tracking volume is on one rank.
};

/// Adds one set's particles, collectively. Only a set with a `current` uses `grid`.
void load_particles(const PicSetup& setup, int set, const monitors::TimeGrid& grid, LoadedParticles& loaded);

}  // namespace curlew::particles
