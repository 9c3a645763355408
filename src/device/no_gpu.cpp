#include "device/device.hpp"

namespace curlew {

GpuSearch open_gpu(int /*rank_on_node*/) { return {nullptr, "this copy of curlew was built without CUDA"}; }

}  // namespace curlew
