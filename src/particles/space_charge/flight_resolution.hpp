#pragma once

#include <map>

#include "particles/container/particle_container.hpp"
#include "particles/space_charge/beam_slices.hpp"
#include "results/json.hpp"

namespace curlew::particles {

/// Whether the mesh and the count have given the right space charge all along the beams' ways. What is
/// emitted, accelerated or focused cannot be judged as it starts, so this samples the particles in flight.
class FlightResolution {
 public:
  /// The arguments must outlive it. It is collective.
  FlightResolution(const PicSetup& setup, const Kinds& kinds, const monitors::TimeGrid& grid);

  void note_injected(const MeshParticle& particle) { injected_[particle.kind] += particle.weight; }
  bool is_unresolved() const { return is_unresolved_; }
  void add_to(results::Json& summary) const;

  // The remaining calls are collective.
  /// Waits for the device, if a sample is due.
  void observe(std::int64_t step, const ParticleContainer& particles);
  void serialize(const checkpoint::State& state);
  /// Warns of each set that is not resolved, with the size of the elements or the count that would do.
  void conclude();

 private:
  bool is_watched(int kind) const;
  /// On the root.
  void judge(int kind);

  const PicSetup& setup_;
  const dg::Discretisation& space_ = setup_.space;
  const Kinds& kinds_;
  const monitors::TimeGrid& grid_;
  std::vector<MirrorPlane> mirrors_;
  std::int64_t interval_ = 0;  // in steps, or 0 if no kind is watched
  // These are by kind.
  std::vector<double> injected_, friction_;
  std::vector<std::vector<BeamSlice>>
      slices_;                    // on the root, with each weight times the c t that it stands for
  std::map<int, double> errors_;  // by set
  bool is_unresolved_ = false;
};

}  // namespace curlew::particles
