#include "device/launch.cuh"
#include "physics/cluster_motion.hpp"

namespace curlew::gpu {

template <class T, bool is_general>
struct BlocksFor<MoveClusters<T, is_general>> : Blocks<64, is_general ? 0 : 6> {};

template void for_each(Device&, std::int64_t, const MoveClusters<float, false>&);
template void for_each(Device&, std::int64_t, const MoveClusters<float, true>&);
template void for_each(Device&, std::int64_t, const MoveClusters<double, false>&);
template void for_each(Device&, std::int64_t, const MoveClusters<double, true>&);
template void sum(Device&, std::int64_t, const ClusterTerms&, double*, double*);

}  // namespace curlew::gpu
