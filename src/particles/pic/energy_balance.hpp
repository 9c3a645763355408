#pragma once

#include "dg/access/energy_meter.hpp"
#include "particles/pic/pic_diagnostics.hpp"

namespace curlew::particles {

/// The accounts of a two-way run, for the field and the particles that drive it.
class EnergyBalance {
 public:
  explicit EnergyBalance(const PicSetup& setup) : setup_(setup), meter_(setup.solver) {}

  void note_injected(const MeshParticle& particle, const Kinds::Kind& kind) {
    injected_ += joules_of(particle, kind);
  }
  void note_ended(const MeshParticle& particle, const Kinds::Kind& kind) {
    ended_ += joules_of(particle, kind);
  }
  void add_to(results::Json& summary) const;

  // The remaining calls are collective.
  /// Books what `change` adds to the field's energy.
  void note_own_fields(const std::function<void()>& change);
  /// Takes the field's energy before any such change.
  void start() { initial_field_ = meter_.total_joules(); }
  void serialize(const checkpoint::State& state);
  /// Closes the accounts, and logs them. All particles that have ended must have been noted.
  void conclude(const PicDiagnostics& diagnostics);

 private:
  static double joules_of(const MeshParticle& particle, const Kinds::Kind& kind) {
    return kind.drives && kind.species.charge != 0 ? si::elementary_charge * particle.weight *
                                                         kinetic_energy(particle.momentum, kind.species.mass)
                                                   : 0;
  }

  const PicSetup& setup_;
  dg::EnergyMeter meter_;
  double initial_field_ = 0, own_fields_ = 0;
  double injected_ = 0, ended_ = 0;  // on this rank
  std::vector<std::pair<const char*, double>> accounts_;
};

}  // namespace curlew::particles
