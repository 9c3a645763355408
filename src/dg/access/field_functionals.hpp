#pragma once

#include <functional>

#include "core/eh.hpp"
#include "dg/time/solver.hpp"
#include "mesh/search/locate.hpp"

namespace curlew::dg {

/// Evaluates weighted sums of the fields at fixed points, such as integrals along lines and over surfaces.
class FieldFunctionals {
 public:
  /// Adds  weights.E · E + weights.H · Z0 H  at a point of this rank to one functional.
  struct Tap {
    int functional;
    mesh::PointInElement point;
    EH<double> weights;
  };

  /// The solver must outlive it.
  FieldFunctionals(const Solver& solver, int count, const std::vector<Tap>& taps);

  /// Queues this rank's share of each. `values` must point into pinned memory.
  void sample(double* values) const { sample_(values); }

 private:
  device::DeviceTables tables_;
  device::Buffer<double> shares_;
  std::function<void(double*)> sample_;
};

}  // namespace curlew::dg
