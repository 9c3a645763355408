#pragma once

#include <functional>
#include <vector>

#include "device/buffer.hpp"
#include "physics/stage_time.hpp"

namespace curlew {

/// The numbers of one step that depend on the time. Kernels get them as arguments, unless a graph is being
/// recorded. They then get places on the tape, which is filled before each launch.
class Tape {
 public:
  Tape() = default;

  /// Records so many numbers at most.
  Tape(Device& device, int count) : on_device_(device, count) {}

  /// `function` takes a StageTime. It is copied, and what it refers to must outlive the tape.
  template <class Function>
  StepValue put(const StageTime& time, const Function& function) {
    ++count_;
    if (on_device_.size() == 0) return {function(time)};
    entries_.push_back({time, function});
    return {0, on_device_.data() + entries_.size() - 1};
  }

  int count() const { return count_; }

  /// Queues the numbers for a step that is so many seconds later than the recorded one.
  void play(Stream& stream, double later) const {
    std::vector<double> values;
    values.reserve(entries_.size());
    for (const Entry& entry : entries_) {
      StageTime time = entry.time;
      for (double& each : time.times) each += later;
      values.push_back(entry.function(time));
    }
    stream.copy(on_device_.data(), values.data(), values.size() * sizeof(double));
  }

 private:
  struct Entry {
    StageTime time;
    std::function<double(const StageTime&)> function;
  };

  Buffer<double> on_device_;
  std::vector<Entry> entries_;
  int count_ = 0;
};

}  // namespace curlew
