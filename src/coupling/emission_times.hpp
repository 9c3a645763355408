#pragma once

#include <vector>

#include "particles/settings.hpp"

namespace curlew {

/// When equal charges must start, for their current to be a given one.
class EmissionTimes {
 public:
  /// The current counts by its size. Throws an InputError if it carries nothing, or is not finite.
  EmissionTimes(const FormulaText& amperes, double end_time, std::int64_t steps);

  double coulombs() const { return charges_.back(); }
  /// In seconds.
  double time_of(std::int64_t particle, std::int64_t count) const;

 private:
  double interval_;
  std::vector<double> charges_;  // up to each multiple of the interval
};

}  // namespace curlew
