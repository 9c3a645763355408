#include "dg/dft/running_dft.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace curlew::dg {

RunningDft::RunningDft(device::Device& device, std::int64_t signals, const Frequencies& frequencies,
                       int batch, int windows)
    : device_(&device), signals_(signals) {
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

}  // namespace curlew::dg
