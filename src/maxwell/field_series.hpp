#pragma once

#include "maxwell/solver.hpp"
#include "physics/bernstein.hpp"

#include "checkpoint/state.hpp"

namespace curlew {

/// The fields as series that can be summed anywhere, at the ends of two steps: E and c B, in V/m, with a
/// scalar permeability. On a curved element they are pulled back to its straight twin. T is the solver's
/// precision.
template <class T>
class FieldSeries {
 public:
  explicit FieldSeries(const Solver& solver);

  /// Queues the present fields, as those after this step. They replace those of two steps before.
  void capture(std::int64_t step) const;
  /// The fields after this step, which must be one of the two.
  void keep(const State& state, std::int64_t step) const;

  /// [element][term]
  const FourVectors<T>* data() const { return series_.data(); }

 private:
  const Solver* solver_;
  Buffer<T> matrix_;
  Buffer<FourVectors<T>> series_;
};

}  // namespace curlew
