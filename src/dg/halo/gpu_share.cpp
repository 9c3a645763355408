#include "dg/halo/gpu_share.hpp"

#include <algorithm>

#include "device/gpu_sharing.hpp"

namespace curlew::dg {

GpuShare GpuShare::whole([[maybe_unused]] const device::Device& device) {
  int all = 1;
  if constexpr (device::built_with_cuda) {
    if (device.backend() == device::Backend::cuda) all = device::gpu::multiprocessors();
  }
  return {all, all};
}

GpuShare GpuShare::beside_exchange(const device::Device& device, int blocks) {
  GpuShare share = whole(device);
  // If each took the whole GPU in turn, their exchanges would all wait for the last.
  if constexpr (device::built_with_cuda) {
    if (device.sharers() > 1 && device::gpu::is_under_mps()) {
      share.own = std::max(2, share.all / device.sharers());
    }
  }
  constexpr int one_in = 24;
  share.spared = std::clamp(share.own / one_in, 1, blocks);
  return share;
}

}  // namespace curlew::dg
