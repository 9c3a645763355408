#pragma once

#include <numeric>

#include "device/buffer.hpp"

namespace curlew::device {
namespace gpu {

void exclusive_scan(Device& device, const Buffer<int>& values, Buffer<std::byte>& workspace);

}  // namespace gpu

/// Queues an exclusive prefix sum of `values`, in place. `workspace` grows as the GPU needs.
inline void exclusive_scan(Device& device, const Buffer<int>& values, Buffer<std::byte>& workspace) {
  if constexpr (built_with_cuda) {
    if (device.backend() == Backend::cuda) return gpu::exclusive_scan(device, values, workspace);
  }
  std::exclusive_scan(values.data(), values.data() + values.size(), values.data(), 0);
}

}  // namespace curlew::device
