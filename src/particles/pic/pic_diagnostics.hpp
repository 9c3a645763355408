#pragma once

#include "device/launch.hpp"
#include "particles/container/injector.hpp"
#include "particles/container/particle_container.hpp"
#include "particles/space_charge/gauss_law.hpp"
#include "results/json.hpp"

namespace curlew::particles {

/// Measures the particles of a PIC run: their number, kinetic energy and plasma frequency, and the error in
/// Gauss's law. A one-way run has neither of the last two.
class PicDiagnostics {
 public:
  PicDiagnostics(const PicSetup& setup, const ParticleContainer& particles)
      : setup_(setup), particles_(particles), summation_(setup.space.device) {}

  void note_injected(const MeshParticle& particle, const Kinds::Kind& kind);
  void note_ended(const MeshParticle& particle, const Kinds::Kind& kind);
  /// The field has gained that of a particle where it started, so its opposite charge is gone.
  void note_own_field(const MeshParticle& particle, const Kinds::Kind& kind) { note_ended(particle, kind); }
  void measure_driving_energy(double* joules) const { sum(ParticleTerms::Of::driving_joules, 0, joules); }
  void measure_kinetic_energy(double* joules) const { sum(ParticleTerms::Of::kinetic_joules, 0, joules); }
  /// Queues this rank's numbers of injected, flying and ended particles. `removed` have left the container.
  void take_census(std::int64_t removed, double* row) const;
  void add_to(results::Json& summary) const;

  // The remaining calls are collective.

  /// The longest time step, in seconds, that resolves the plasma frequency of the particles at t = 0.
  double longest_step(const Injector& injector) const;
  /// `driven` lists this rank's elements that carry a source.
  void start(double step, const std::vector<int>& driven);
  /// Warns if the step no longer resolves the plasma frequency, and returns the error in Gauss's law. All
  /// particles that have ended must have been noted.
  double check();
  /// Makes the last check, and logs the largest error of the run.
  void conclude();
  void serialize(const checkpoint::State& state);
  void serialize_gauss_law(const checkpoint::State& state);

 private:
  void sum(ParticleTerms::Of of, std::int64_t from_the_host, double* total) const;
  /// The highest over all elements and ranks, in rad/s.
  double plasma_frequency(const std::vector<ElementCharge>& sums) const;

  const PicSetup& setup_;
  const ParticleContainer& particles_;
  device::Summation summation_;
  std::optional<GaussLaw> gauss_law_;
  double step_ = 0, injected_ = 0, gauss_law_error_ = 0;
  bool has_warned_of_density_ = false;
};

}  // namespace curlew::particles
