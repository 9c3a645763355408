#pragma once

#include "particles/container/particle_container.hpp"
#include "particles/space_charge/cloud_ties.hpp"
#include "particles/space_charge/disc.hpp"

namespace curlew::particles {

/// Macroparticles of finite size. Each is a rigid disc across its motion, sampled by satellites that are
/// deposited as points. So Gauss's law holds as it does for those, and the force is the mean over the disc,
/// which conserves energy.
class Clouds {
 public:
  explicit Clouds(const PicSetup& setup) : setup_(setup) {}

  /// For a particle that has ended, or is in flight at the run's end.
  void note_path(const MeshParticle& particle, const Kinds::Kind& kind);

  // The remaining calls are collective.
  /// Adds satellites to the kinds that need them, or throws if a set cannot be resolved.
  void form(LoadedParticles& loaded, double end_time);
  /// Queues the averaging after the push of a step that began at c t = `from`. On several ranks it waits.
  void tie(const ParticleContainer& particles, double from) const;
  void serialize(const checkpoint::State& state);
  /// Warns if walls have scraped the clouds.
  void conclude() const;
  bool empty() const { return names_.empty(); }

 private:
  void add_satellites(const Disc& disc, const BunchShape& bunch, LoadedParticles& loaded);

  const PicSetup& setup_;
  const dg::Discretisation& space_ = setup_.space;
  std::vector<CloudName> names_;
  std::vector<double> weights_;
  device::Buffer<CloudName> names_on_device_;
  device::Buffer<double> weights_on_device_;
  device::Buffer<CloudSum> sums_;
  std::array<double, 2> paths_{};  // of the centres and of the satellites, times their weights
};

}  // namespace curlew::particles
