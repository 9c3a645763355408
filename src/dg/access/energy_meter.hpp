#pragma once

#include "dg/time/solver.hpp"

namespace curlew::dg {

/// Integrates the energy of the fields and of the media's poles over one rank's elements: exactly on affine
/// ones, and by quadrature on curved ones.
class EnergyMeter {
 public:
  enum class Poles { counted, left_out };

  explicit EnergyMeter(const Solver& solver, Poles poles = Poles::counted);

  /// Queues the sum. `joules` must point into pinned memory.
  void measure(double* joules) const;
  /// Waits for the sum over all ranks, which must all call it.
  double total_joules() const;

 private:
  const Solver* solver_;
  Poles poles_;
  device::Buffer<double> result_;
};

}  // namespace curlew::dg
