#include "device/device.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace curlew::device {

void* Device::allocate(std::size_t bytes, Memory memory) {
  void* const address = try_allocate(bytes, memory);
  if (address == nullptr) {
    const bool on_gpu = backend() == Backend::cuda && memory == Memory::device;
    throw Error(
        fmt::format("out of memory: {} has no room for another {}. Use more {}, a lower order, a coarser "
                    "mesh, or fewer particles or tally cells.",
                    on_gpu ? description() : "the host", format_quantity(static_cast<double>(bytes), "B"),
                    on_gpu ? "GPUs" : "nodes"));
  }
  if (memory == Memory::device) {
    held_bytes_ += bytes;
    peak_bytes_ = std::max(peak_bytes_, held_bytes_);
  }
  return address;
}

void Device::release(void* address, std::size_t bytes, Memory memory) noexcept {
  deallocate(address, memory);
  if (memory == Memory::device) held_bytes_ -= bytes;
}

}  // namespace curlew::device
