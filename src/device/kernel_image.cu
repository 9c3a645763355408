#include "device/gpu_runtime.hpp"

namespace curlew::device::gpu {
namespace {

__global__ void do_nothing() {}

}  // namespace

cudaError_t find_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, do_nothing);
}

bool can_overlap_launches() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, do_nothing), "load a kernel");
  return CUDART_VERSION >= 12030 && attributes.ptxVersion >= 90;
}

}  // namespace curlew::device::gpu
