#pragma once

#include "coupling/kinds.hpp"
#include "maxwell/snapshot.hpp"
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
  /// for the device. All ranks must call it, and only the root gets the answer: NaN if no vertex says
  /// anything.
  double error(const std::vector<ElementCharge>& flying);

 private:
  const Discretisation& space_;
  Snapshot snapshot_;
  std::vector<std::array<double, 4>> at_rest_;     // in e, at each element's corners
  std::vector<double> is_open_, first_residuals_;  // for each vertex, on the root
  double scale_ = 0;
  bool has_a_closed_vertex_ = false;
};

}  // namespace curlew
