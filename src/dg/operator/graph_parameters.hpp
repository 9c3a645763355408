#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

#include "device/buffer.hpp"
#include "device/graph.hpp"
#include "physics/stage_time.hpp"

namespace curlew::dg {

/// The numbers of one step that depend on the time. Kernels usually get them as arguments. A CUDA graph
/// freezes its arguments, so its kernels get addresses in an array that is filled before each launch.
class GraphParameters {
 public:
  /// Outside a graph, it only counts the numbers.
  GraphParameters() = default;
  GraphParameters(device::Device& device, int capacity)
      : on_device_(device, capacity),
        on_host_(device, most_queued_steps * capacity, device::Memory::pinned),
        copied_(most_queued_steps),
        read_(device.make_event(device::Waiting::spin)) {
    for (std::unique_ptr<device::Event>& event : copied_) event = device.make_event(device::Waiting::sleep);
  }

  /// `function` takes a StageTime. It is copied, and what it refers to must outlive the graph.
  template <class Function>
  kernels::StepValue add(const kernels::StageTime& time, const Function& function) {
    const double* const address = add(
        time, 1,
        [function](const kernels::StageTime& now, std::span<double> values) { values[0] = function(now); });
    return {address == nullptr ? function(time) : 0, address};
  }

  /// The same for several numbers, which `function` writes to a span. Returns null outside a graph.
  template <class Function>
  const double* add(const kernels::StageTime& time, int count, const Function& function) {
    count_ += count;
    if (on_device_.size() == 0) return nullptr;
    if (count_ > std::ssize(on_device_)) {
      throw std::logic_error("a term asks for more numbers in a graph than outside it");
    }
    entries_.push_back({time, static_cast<std::size_t>(count), function});
    return on_device_.data() + count_ - count;
  }

  int count() const { return count_; }

  /// Queues a launch of the graph, for a step that is so many seconds later than the recorded one. The
  /// numbers go up on the side stream, while the main one is still at the step before, which must be another
  /// graph's.
  void launch(device::Graph& graph, device::Stream& main, device::Stream& side, double later) {
    const std::size_t place = uploads_++ % most_queued_steps;
    copied_[place]->synchronize();
    double* const values = on_host_.data() + place * on_device_.size();
    for (double* value = values; const Entry& entry : entries_) {
      kernels::StageTime time = entry.time;
      for (double& each : time.times) each += later;
      entry.function(time, {value, entry.count});
      value += entry.count;
    }
    side.wait_for(*read_);
    side.copy(on_device_.data(), values, count_ * sizeof(double));
    side.record(*copied_[place]);
    main.wait_for(*copied_[place]);
    graph.launch();
    main.record(*read_);
  }

 private:
  static constexpr std::size_t most_queued_steps = 64;

  struct Entry {
    kernels::StageTime time;
    std::size_t count;
    std::function<void(const kernels::StageTime&, std::span<double>)> function;
  };

  device::Buffer<double> on_device_;
  device::Buffer<double> on_host_;  // a ring, with a row for each step that may be in the queue
  std::vector<std::unique_ptr<device::Event>> copied_;
  std::unique_ptr<device::Event> read_;  // by the last launch
  std::size_t uploads_ = 0;
  std::vector<Entry> entries_;
  int count_ = 0;
};

}  // namespace curlew::dg
