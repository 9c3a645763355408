#pragma once

#include "maxwell/solver.hpp"
#include "physics/atomic.hpp"

#include "checkpoint/state.hpp"

namespace curlew {

/// Lets particles drive the field. They move after the solver's step, in its result. So the step takes a
/// current that is foreseen from the last two, and the difference from the true one is added afterwards.
/// Gauss's law then holds at the end of each step. T is the solver's precision.
template <class T>
class ParticleCurrent {
 public:
  /// Adds its term.
  explicit ParticleCurrent(Solver& solver);

  /// Must come before any step that is not as long as the last.
  void expect_step_of(double seconds);

  /// [element][term]: the sums of charge, in e, times the integrals of `for_each_product` along dr, ds and
  /// dt.
  SummedVector<T>* moments() const { return moments_.data(); }

  /// Each queues its work, and clears the moments. This takes them as a guess for the first step.
  void start() const;
  /// This takes them as those of the last step.
  void correct() const;

  void keep(const State& state) const;

 private:
  void find_kicks() const;

  const Solver* solver_;
  std::shared_ptr<T> per_step_ = std::make_shared<T>();
  Buffer<SummedVector<T>> moments_;
  Buffer<double> matrix_;
  Buffer<T> to_points_, from_points_;
  Buffer<Vec3<T>> kicks_, last_kicks_, foreseen_kicks_, at_points_;
};

}  // namespace curlew
