#include "device/scan.hpp"

#include <cub/device/device_scan.cuh>

#include "device/gpu_runtime.hpp"

namespace curlew::device::gpu {

void exclusive_scan(Device& device, const Buffer<int>& values, Buffer<std::byte>& workspace) {
  std::size_t bytes = 0;
  const auto scan = [&](void* storage) {
    check(cub::DeviceScan::ExclusiveSum(storage, bytes, values.data(), values.data(),
                                        static_cast<int>(values.size()), native_stream(device)),
          "launch a scan");
  };
  scan(nullptr);  // Without storage, CUB only reports how much it needs.
  workspace.make_room(device, bytes);
  scan(workspace.data());
}

}  // namespace curlew::device::gpu
