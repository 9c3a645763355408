#pragma once

#include "dg/time/solver.hpp"
#include "mesh/search/locate.hpp"

namespace curlew::dg {

/// Evaluates the fields at fixed points. Each point is set only on the rank that owns it.
class PointSampler {
 public:
  PointSampler(const Solver& solver, const std::vector<std::optional<mesh::PointInElement>>& points);

  /// Queues the samples: E, then H, in SI, point after point. Those of other ranks are left alone.
  /// `values` must point into pinned memory.
  void sample(double* values) const;

 private:
  struct Points;

  const Solver* solver_;

  std::shared_ptr<const Points> points_;
};

}  // namespace curlew::dg
