#pragma once

#include "checkpoint/state.hpp"
#include "coupling/kinds.hpp"
#include "maxwell/snapshot.hpp"
#include "parallel/homes.hpp"
#include "physics/particle_operations.hpp"

namespace curlew {

/// Watches Gauss's law at the mesh's vertices: the flux of D around each, less the charge there, must stay
/// what it was. Vertices on conductors and open walls, and beside other currents, say nothing, since charge
/// flows there.
class GaussLaw {
 public:
  /// `driven` are this rank's elements that carry a source. All ranks must call it.
  GaussLaw(const Solver& solver, const std::vector<int>& driven);

  /// A charge that appears leaves its opposite behind, and one that ends stays where it is.
  void note(const MeshParticle& particle, double charge, bool has_ended);

  /// The largest change since the first call, over the most charge and flux that a vertex has had. It waits
  /// for the device. All ranks must call it. It is NaN if no vertex says anything.
  double error(const std::vector<ElementCharge>& flying);

  void keep(const State& state);

 private:
  /// For each vertex of this rank's home, the sums of what `of_corner(element, corner)` gives.
  std::vector<std::array<double, 2>> sum_by_vertex(const auto& of_corner) const;

  const Discretisation& space_;
  Snapshot snapshot_;
  Homes homes_;
  std::vector<std::array<double, 4>> at_rest_;  // in e, at each element's corners
  std::vector<bool> is_closed_;
  std::optional<std::vector<double>> first_residuals_;
  double scale_ = 0;
};

}  // namespace curlew
