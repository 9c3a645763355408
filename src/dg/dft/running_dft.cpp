#include "dg/dft/running_dft.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace curlew::dg {

RunningDft::RunningDft(device::Device& device, std::int64_t signals, const Frequencies& frequencies,
                       int batch, int windows)
    : device_(&device), signals_(signals), hertz_(frequencies.hertz) {
  const std::size_t count = frequencies.hertz.size() * windows;
  const auto bytes = static_cast<double>(signals * count * sizeof(DeviceComplex));
  if (const auto free = static_cast<double>(device.free_bytes()); bytes > free) {
    throw InputError(
        frequencies.origin,
        fmt::format(
            "the sums need {} on one rank, which has {} free. Ask for fewer frequencies, or use more ranks.",
            format_quantity(bytes, "B"), format_quantity(free, "B")));
  }
  frequencies_ = device::Buffer<double>(device, frequencies.hertz);
  phasors_ = device::Buffer<DeviceComplex>(device, count * batch);
  sums_ = device::Buffer<DeviceComplex>::zeros(device, signals * count);
}

void RunningDft::weigh_tail(const WeightsAt& weights_at, double lowest_hertz) {
  tail_ = {};
  if (!weights_at || sums_.size() == 0) return;
  std::vector<DeviceComplex> table;
  for (const double hertz : hertz_) {
    for (const std::complex<double> weight : weights_at(hertz)) {
      table.push_back({weight.real(), weight.imag()});
    }
  }
  tail_table_.make_room(*device_, table.size());
  device_->stream().copy(tail_table_.data(), table.data(), table.size() * sizeof(DeviceComplex));
  device_->stream().synchronize();
  tail_ = {tail_table_.data(), static_cast<int>(table.size() / hertz_.size()), lowest_hertz};
}

}  // namespace curlew::dg
