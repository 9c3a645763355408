#include "device/gpu_runtime.hpp"

namespace curlew::device::gpu {
namespace {

__global__ void do_nothing() {}

}  // namespace

cudaError_t find_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, do_nothing);
}

}  // namespace curlew::device::gpu
