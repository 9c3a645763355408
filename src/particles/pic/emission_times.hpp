#pragma once

#include <vector>

#include "particles/settings.hpp"

namespace curlew::particles {

/// The times at which equal charges must be emitted to produce a given current.
class EmissionTimes {
 public:
  /// The current's sign is ignored. Throws an InputError if it is not finite or carries no charge.
  EmissionTimes(const Formula& amperes, double end_time, std::int64_t steps);

  double coulombs() const { return charges_.back(); }
  /// Returns the time in seconds.
  double time_of(std::int64_t particle, std::int64_t count) const;

 private:
  double interval_;
  std::vector<double> charges_;  // the charge emitted up to each multiple of the interval
};

}  // namespace curlew::particles
