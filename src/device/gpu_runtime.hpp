// What CUDA code needs beyond the Device interface. Only CUDA builds include this.
#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <span>

#include "device/device.hpp"
#include "device/overlap.hpp"

namespace curlew::device::gpu {

/// Throws an Error that names the `action` unless the call succeeded.
void check(cudaError_t result, const char* action);

cudaStream_t native_stream(Stream& stream);
/// The device's main stream.
inline cudaStream_t native_stream(Device& device) { return native_stream(device.stream()); }

/// A property of the calling thread's GPU.
int attribute(cudaDeviceAttr which);

/// The most shared memory that a block may have. CURLEW_SHARED_KB lowers it, to stand in for a smaller GPU.
int shared_bytes_per_block();

/// Whether this program holds code that the calling thread's GPU can run.
cudaError_t find_kernel_image();
/// Whether the toolkit, that code and that GPU all have programmatic dependent launch.
bool can_overlap_launches();

struct LaunchShape {
  std::int64_t blocks;
  int threads, shared_bytes = 0;
};

/// The last entry of `arguments` is left for the Overlap.
void launch_with(Device& device, const void* kernel, LaunchShape shape, std::span<const void*> arguments);

/// Queues a kernel that takes these arguments and then an Overlap.
template <class... Arguments>
void launch(Device& device, const void* kernel, LaunchShape shape, const Arguments&... arguments) {
  std::array<const void*, sizeof...(Arguments) + 1> addresses{&arguments...};
  launch_with(device, kernel, shape, addresses);
}

}  // namespace curlew::device::gpu
