#include "device/launch.cuh"
#include "physics/push.hpp"

namespace curlew::gpu {

template <class T, bool is_general>
struct BlocksFor<Push<T, is_general>> : Blocks<64, sizeof(T) == 4 && !is_general ? 8 : 4> {};

template void for_each(Device&, std::int64_t, const Push<float, false>&);
template void for_each(Device&, std::int64_t, const Push<double, false>&);
template void for_each(Device&, std::int64_t, const Push<float, true>&);
template void for_each(Device&, std::int64_t, const Push<double, true>&);

}  // namespace curlew::gpu
