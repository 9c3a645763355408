#pragma once

#include "checkpoint/state.hpp"
#include "dg/access/snapshot.hpp"
#include "parallel/owner_ranks.hpp"
#include "particles/push/particle_operations.hpp"

namespace curlew::particles {

/// Checks Gauss's law in weak form: at each vertex, div D - ρ must keep its initial value. Vertices on
/// conductors, on open walls and next to other currents are left out, since charge flows there.
class GaussLaw {
 public:
  /// `driven` lists this rank's elements that carry a source. The call is collective.
  GaussLaw(const dg::Solver& solver, const std::vector<int>& driven);

  /// An injected particle leaves the opposite charge behind, and an ended one leaves its own.
  void add_static_charge(const MeshParticle& particle, double charge);

  /// The largest change of the residual since the first call, relative to the largest charge and flux at any
  /// vertex so far. It is NaN if all vertices are left out. The call is collective and waits for the device.
  double error(const std::vector<ElementCharge>& flying);

  void serialize(const checkpoint::State& state);

 private:
  /// Sums `of_corner(element, corner)` at each vertex that this rank owns.
  std::vector<std::array<double, 2>> sum_by_vertex(const auto& of_corner) const;

  const dg::Discretisation& space_;
  dg::Snapshot snapshot_;
  parallel::OwnerRanks owners_;
  std::vector<std::array<double, 4>> at_rest_;  // in e, at each element's corners
  std::vector<bool> is_closed_;
  std::optional<std::vector<double>> first_residuals_;
  double scale_ = 0;
};

}  // namespace curlew::particles
