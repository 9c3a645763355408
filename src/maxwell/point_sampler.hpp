#pragma once

#include "maxwell/solver.hpp"
#include "mesh/locate.hpp"

namespace curlew {

/// Evaluates the fields' polynomials at a fixed point of one of this rank's elements.
class PointSampler {
 public:
  PointSampler(const Solver& solver, const PointInElement& point);

  /// Queues the sample: E, then H, in SI. `values` must point into pinned memory.
  void sample(double* values) const;

 private:
  const Solver* solver_;
  LocalElement element_;
  Buffer<double> weights_;
};

}  // namespace curlew
