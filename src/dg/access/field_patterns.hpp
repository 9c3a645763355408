#pragma once

#include <functional>

#include "dg/access/resampler.hpp"
#include "dg/time/solver.hpp"

namespace curlew::dg {

/// Adds to the fields of this rank's elements.
void add_fields(const Solver& solver, const std::vector<ElementFields>& more);

/// Holds the solver's E at given amounts of some fixed patterns, and leaves what is orthogonal to them alone.
/// The product of two fields is ∫ D · E dV. All ranks must make each call.
class FieldPatterns {
 public:
  /// The solver must outlive it.
  FieldPatterns(const Solver& solver, const std::vector<std::vector<ElementFields>>& patterns,
                const std::vector<double>& amounts);

  /// Those of the patterns with each other.
  const Matrix& products() const { return products_; }
  /// Queues the correction. On several ranks it waits for the device.
  void restore() const { restore_(); }
  /// What all corrections have added to the field's product with each pattern. It is the same on all ranks.
  const device::Buffer<double>& totals() const { return totals_; }

 private:
  Matrix products_;
  device::DeviceTables tables_;
  device::Buffer<double> measured_, amounts_, totals_;
  std::function<void()> restore_;
};

}  // namespace curlew::dg
