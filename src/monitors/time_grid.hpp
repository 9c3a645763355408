#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

namespace curlew::monitors {

/// A run's steps, which are equal but for the last of a run that was resumed with another end. Instant 0 is
/// the start, and instant n follows step n. Times are in seconds.
struct TimeGrid {
  std::int64_t steps;
  double step;
  double end_time;
  /// Set for a run that stops on convergence, in which case `steps` is only an upper limit.
  std::optional<std::int64_t> fewest_steps;
  bool has_short_last_step = false;

  static TimeGrid of_steps(std::int64_t steps, double step) {
    return {steps, step, static_cast<double>(steps) * step};
  }

  /// The fewest steps, none longer than `longest_step`, that land on `end_time`.
  static TimeGrid up_to(double end_time, double longest_step) {
    const double steps = std::ceil(end_time / longest_step);
    return {static_cast<std::int64_t>(steps), end_time / steps, end_time};
  }

  /// Steps of exactly this length, and a shorter last one if needed.
  static TimeGrid in_steps_of(double step, double end_time) {
    constexpr double round_off = 1e-6;
    const double steps = std::ceil(end_time / step - round_off);
    return {static_cast<std::int64_t>(steps), step, end_time, std::nullopt,
            steps - end_time / step > round_off};
  }

  /// Whether the instant is a whole number of steps from the start.
  bool is_regular(std::int64_t instant) const { return instant != steps || !has_short_last_step; }
  /// The length of the step that leads to an instant.
  double step_to(std::int64_t instant) const {
    return is_regular(instant) ? step : end_time - time(instant - 1);
  }

  bool ends_like(const TimeGrid& other) const {
    return steps == other.steps && has_short_last_step == other.has_short_last_step &&
           fewest_steps == other.fewest_steps && (!has_short_last_step || end_time == other.end_time);
  }

  friend void serialize(auto& archive, TimeGrid& grid) {
    archive(grid.steps, grid.step, grid.end_time, grid.fewest_steps, grid.has_short_last_step);
  }

  double time(std::int64_t instant) const {
    return instant == steps ? end_time : static_cast<double>(instant) * step;
  }

  /// The steps between samples of fields whose spectrum ends at this frequency, if it is known to.
  std::int64_t stride_for(std::optional<double> highest_hertz) const {
    constexpr double samples_per_period = 2.2, longest = 1e15;
    if (!highest_hertz) return 1;
    return static_cast<std::int64_t>(
        std::clamp(1 / (samples_per_period * *highest_hertz * step), 1.0, longest));
  }

  /// Whether the instant is the first, the last, or the nearest to a multiple of `interval`.
  bool is_due(std::int64_t instant, double interval) const {
    if (instant == 0 || instant == steps || interval <= step) return true;
    const auto multiples_before = [&](double offset) {
      return std::floor((static_cast<double>(instant) + offset) * step / interval);
    };
    return multiples_before(step_to(instant + 1) / step / 2) > multiples_before(-0.5);
  }
};

}  // namespace curlew::monitors
