#pragma once

#include "dg/time/solver.hpp"
#include "mesh/search/locate.hpp"
#include "physics/field_operations.hpp"

namespace curlew::dg {

/// Evaluates the fields at fixed points. Each point is set only on the rank that owns it.
class PointSampler {
 public:
  PointSampler(const Solver& solver, const std::vector<std::optional<mesh::PointInElement>>& points);

  /// Queues the samples: E, then H, in SI, point after point. Those of other ranks are left alone.
  /// `values` must point into pinned memory.
  void sample(double* values) const;

 private:
  const Solver* solver_;
  device::Buffer<kernels::PointToSample> places_;
  device::Buffer<double> weights_;
};

}  // namespace curlew::dg
