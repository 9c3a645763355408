#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/formula.hpp"
#include "core/text.hpp"

namespace curlew::particles {

/// The times at which equal charges must be emitted to produce a given current.
class EmissionTimes {
 public:
  /// The current's sign is ignored. Throws an InputError if it is not finite or carries no charge.
  EmissionTimes(const Formula& amperes, double end_time, std::int64_t steps) : charges_{0} {
    const std::int64_t samples = std::clamp<std::int64_t>(64 * steps, 1 << 14, 1 << 22);
    interval_ = end_time / static_cast<double>(samples);
    for (std::int64_t i = 0; i < samples; ++i) {
      const double time = (static_cast<double>(i) + 0.5) * interval_;
      charges_.push_back(charges_.back() + interval_ * std::abs(amperes({}, time)));
      if (!std::isfinite(charges_.back())) {
        throw InputError(amperes.origin(),
                         fmt::format("the current is not finite at {}.", format_quantity(time, "s")));
      }
    }
    if (coulombs() == 0) {
      throw InputError(
          amperes.origin(),
          fmt::format("the current is 0 throughout the run, which lasts {}. Its t is in seconds.",
                      format_quantity(end_time, "s")));
    }
  }

  double coulombs() const { return charges_.back(); }
  /// Returns the time in seconds.
  double time_of(std::int64_t particle, std::int64_t count) const {
    const double charge = (static_cast<double>(particle) + 0.5) / static_cast<double>(count) * coulombs();
    const auto above = std::upper_bound(charges_.begin(), charges_.end(), charge);
    return interval_ *
           (static_cast<double>(above - charges_.begin()) - (*above - charge) / (*above - above[-1]));
  }

 private:
  double interval_;
  std::vector<double> charges_;  // the charge emitted up to each multiple of the interval
};

}  // namespace curlew::particles
