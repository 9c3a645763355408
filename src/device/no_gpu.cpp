#include "device/device.hpp"

namespace curlew::device {

GpuSearch open_gpu(int /*rank_on_node*/) {
  return {nullptr, "this copy of curlew was built without CUDA; see -DCURLEW_CUDA=ON"};
}

}  // namespace curlew::device
