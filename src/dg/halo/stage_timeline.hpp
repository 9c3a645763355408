#pragma once

#include <array>
#include <memory>

#include "device/device.hpp"

namespace curlew::dg {

/// The timed events of one Runge-Kutta stage on one rank.
enum class Moment {
  start,
  packed,        ///< the kernel that overlaps the halo exchange starts here
  sent,          ///< the faces have left, or are where MPI can reach them
  arrived,       ///< the other ranks' faces are in the halo
  overlap_done,  ///< the interior or volume kernel has ended
  done,
  count
};

/// Each moment by the device's own clock, in seconds from the start of the stage.
struct StageTimeline {
  std::array<double, static_cast<int>(Moment::count)> seconds;

  double operator[](Moment moment) const { return seconds[static_cast<int>(moment)]; }
  bool hides_exchange() const { return (*this)[Moment::arrived] <= (*this)[Moment::overlap_done]; }
};

/// Collects a StageTimeline through events, so that nothing waits while the stage runs.
class StageRecorder {
 public:
  explicit StageRecorder(device::Device& device) {
    for (auto& event : events_) event = device.make_event(device::Waiting::spin);
  }

  /// Does nothing without a recorder.
  static void mark(StageRecorder* recorder, Moment moment, device::Stream& stream) {
    if (recorder != nullptr) stream.record(*recorder->events_[static_cast<int>(moment)]);
  }

  StageTimeline wait_for_timeline() const {
    StageTimeline timeline{};
    for (std::size_t i = 0; i < events_.size(); ++i) {
      events_[i]->synchronize();
      timeline.seconds[i] = events_[i]->seconds_since(*events_[0]);
    }
    return timeline;
  }

 private:
  std::array<std::unique_ptr<device::Event>, static_cast<int>(Moment::count)> events_;
};

}  // namespace curlew::dg
