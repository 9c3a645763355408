#include "dg/operator/graph_parameters.hpp"

namespace curlew::dg {

constexpr std::size_t most_queued_steps = 64;

GraphParameters::GraphParameters(device::Device& device, int capacity)
    : on_device_(device, capacity),
      on_host_(device, most_queued_steps * capacity, device::Memory::pinned),
      copied_(most_queued_steps) {
  for (std::unique_ptr<device::Event>& event : copied_) event = device.make_event(device::Waiting::sleep);
}

void GraphParameters::upload(device::Stream& stream, double later) {
  const std::size_t place = uploads_++ % most_queued_steps;
  copied_[place]->synchronize();
  double* const values = on_host_.data() + place * on_device_.size();
  for (double* value = values; const Entry& entry : entries_) {
    kernels::StageTime time = entry.time;
    for (double& each : time.times) each += later;
    *value++ = entry.function(time);
  }
  stream.copy(on_device_.data(), values, entries_.size() * sizeof(double));
  stream.record(*copied_[place]);
}

}  // namespace curlew::dg
