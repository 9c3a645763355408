#pragma once

#include "checkpoint/state.hpp"
#include "dg/time/solver.hpp"
#include "physics/bernstein.hpp"

namespace curlew::dg {

/// E and cB (in V/m, for a scalar permeability) as polynomial series that can be evaluated anywhere, at the
/// ends of the last two steps. On a curved element they are covariant pull-backs to the affine element. T is
/// the solver's precision.
template <class T>
class FieldSeries {
 public:
  explicit FieldSeries(const Solver& solver);

  /// Queues a capture of the present fields as those after `step`, replacing those of `step` - 2.
  void capture(std::int64_t step) const;
  /// Serializes the fields after `step`, which must be one of the two that are held.
  void serialize(const checkpoint::State& state, std::int64_t step) const;

  /// [element][term]
  const kernels::FourVectors<T>* data() const { return series_.data(); }

 private:
  const Solver* solver_;
  device::Buffer<T> matrix_;
  device::Buffer<kernels::FourVectors<T>> series_;
};

}  // namespace curlew::dg
