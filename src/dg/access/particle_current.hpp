#pragma once

#include "checkpoint/state.hpp"
#include "dg/time/solver.hpp"
#include "physics/atomic.hpp"

namespace curlew::dg {

/// The PIC current that drives the fields. Particles move after the solver's step, so the step uses a current
/// extrapolated from the last two, and the difference from the true current is added afterwards. Gauss's law
/// then holds at the end of each step. T is the solver's precision.
template <class T>
class ParticleCurrent {
 public:
  explicit ParticleCurrent(Solver& solver);

  /// Must be called before any step whose length differs from the last.
  void expect_step_of(double seconds) {
    *per_step_ = static_cast<T>(solver_->space().scales.seconds() / seconds);
  }

  /// [element][term]: Σ charge (in e) × the path integrals of `for_each_product` along dr, ds and dt.
  kernels::SummedVector<T>* moments() const { return moments_.data(); }

  /// Queues the use of the moments as the predicted current of the first step, and clears them.
  void start() const { use_moments(false); }
  /// Queues the correction of the last step by its true moments, and clears them.
  void correct() const { use_moments(true); }

  void serialize(const checkpoint::State& state) const;

 private:
  void find_kicks(int number) const;
  void use_moments(bool corrects_fields) const;

  const Solver* solver_;
  std::shared_ptr<T> per_step_ = std::make_shared<T>();
  device::Buffer<kernels::SummedVector<T>> moments_;
  device::Buffer<double> matrix_;
  device::Buffer<T> to_points_, from_points_;
  device::Buffer<Vec3<T>> kicks_, last_kicks_, foreseen_kicks_, at_points_;
};

}  // namespace curlew::dg
