#pragma once

#include <cstdint>

#include "core/constants.hpp"
#include "signal/ring_down.hpp"

namespace curlew::monitors {

/// A fit of the ring-down, placed on a run's samples.
struct TailFit {
  signal::RingDown ring_down;
  std::int64_t last = 0;    ///< the sample of its last tap
  std::int64_t stride = 1;  ///< the steps between samples
  double interval = 0;      ///< the seconds between them

  double end_time() const { return static_cast<double>(last) * interval; }

  /// It serves from this frequency on. Far below, a static field's round-off would swamp the result.
  double lowest_hertz() const { return lowest_hertz_at(end_time()); }
  static double lowest_hertz_at(double time) {
    constexpr double fewest_radians = 0.1;
    return fewest_radians / (two_pi * time);
  }

  /// `undamping` is a rate, in 1/s, by which every decay is slowed.
  signal::RingDown::Filter filter(double hertz, double undamping = 0) const {
    return ring_down.filter(interval * Complex(-undamping, two_pi * hertz));
  }

  /// Which of a filter's weights the sample at an instant gets.
  int taps_reached(std::int64_t instant) const { return ring_down.taps_reached(last - instant / stride); }

  friend void serialize(auto& archive, TailFit& own) {
    archive(own.ring_down, own.last, own.stride, own.interval);
  }
};

}  // namespace curlew::monitors
