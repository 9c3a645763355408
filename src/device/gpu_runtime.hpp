// What CUDA code needs beyond the Device interface. Only CUDA builds include this.
#pragma once

#include <cuda_runtime_api.h>

#include "device/device.hpp"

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

}  // namespace curlew::device::gpu
