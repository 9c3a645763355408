#pragma once

#include <functional>

#include "mesh/search/locate.hpp"
#include "monitors/time_grid.hpp"
#include "particles/container/pic_setup.hpp"
#include "particles/push/kinds.hpp"
#include "particles/push/particle_record.hpp"

namespace curlew::particles {

/// The initial states of a rank's particles. They depend on the seed, and not on the partition.
struct LoadedParticles {
  Kinds kinds;
  std::vector<MeshParticle> inside;
  std::vector<ParticleRecord> outside;  ///< Each that misses the mesh or the tracking volume is on one rank.
};

/// A located point may lie outside its element by a rounding, and a particle may not.
void put_at(const mesh::PointInElement& point, MeshParticle& particle);

/// Holds a rank's particles on the host until their start times.
class Injector {
 public:
  /// Loads the sets whose start times do not depend on the run's length. This and `schedule` are collective.
  explicit Injector(const PicSetup& setup);
  /// Loads the sets that emit a current over the whole run, and orders all particles by start time.
  void schedule(const monitors::TimeGrid& grid);

  /// Lets the clouds add their satellites, before any particle has started.
  void amend(const std::function<void(LoadedParticles&)>& change) {
    change(loaded_);
    sort_latest_first();
  }

  const LoadedParticles& loaded() const { return loaded_; }
  const Kinds& kinds() const { return loaded_.kinds; }
  const std::vector<MeshParticle>& waiting() const { return loaded_.inside; }
  const std::vector<ParticleRecord>& outside() const { return loaded_.outside; }

  /// Hands over the particles that start before c t = `until`, or at t = 0.
  void inject(double until, const std::function<void(std::span<const MeshParticle>)>& take);

  void serialize(const checkpoint::State& state);

 private:
  void load_sets(bool with_currents, const monitors::TimeGrid& grid);
  void sort_latest_first();

  const PicSetup& setup_;
  LoadedParticles loaded_;
};

}  // namespace curlew::particles
