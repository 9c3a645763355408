#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

namespace curlew {

/// A run's equal steps. Instant 0 is the start, and instant n follows step n. Times are in seconds.
struct TimeGrid {
  std::int64_t steps;
  double step;
  double end_time;
  /// Set for a run that ends by itself, once its results have converged. `steps` is then the most that it
  /// takes.
  std::optional<std::int64_t> fewest_steps;

  static TimeGrid of_steps(std::int64_t steps, double step) {
    return {steps, step, static_cast<double>(steps) * step};
  }

  /// The fewest steps, none longer than `longest_step`, that land on `end_time`.
  static TimeGrid up_to(double end_time, double longest_step) {
    const double steps = std::ceil(end_time / longest_step);
    return {static_cast<std::int64_t>(steps), end_time / steps, end_time};
  }

  double time(std::int64_t instant) const {
    return instant == steps ? end_time : static_cast<double>(instant) * step;
  }

  /// Whether the instant is the first, the last, or the nearest to a multiple of `interval`.
  bool is_due(std::int64_t instant, double interval) const {
    if (instant == 0 || instant == steps || interval <= step) return true;
    const auto multiples_before = [&](double offset) {
      return std::floor((static_cast<double>(instant) + offset) * step / interval);
    };
    return multiples_before(0.5) > multiples_before(-0.5);
  }
};

}  // namespace curlew
