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
  Tape(Device& device, int count);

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
  void play(Stream& stream, double later);

 private:
  struct Entry {
    StageTime time;
    std::function<double(const StageTime&)> function;
  };

  Buffer<double> on_device_;
  Buffer<double> on_host_;  // a ring of the steps that may be queued
  std::vector<std::unique_ptr<Event>> copied_;
  std::size_t plays_ = 0;
  std::vector<Entry> entries_;
  int count_ = 0;
};

}  // namespace curlew
