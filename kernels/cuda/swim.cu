#include "device/launch.cuh"
#include "physics/swim.hpp"

namespace curlew::gpu {

template void for_each(Device&, std::int64_t, const Swim<UniformField<float>>&);
template void for_each(Device&, std::int64_t, const Swim<UniformField<double>>&);
template void for_each(Device&, std::int64_t, const Swim<SolenoidField<float>>&);
template void for_each(Device&, std::int64_t, const Swim<SolenoidField<double>>&);
template void for_each(Device&, std::int64_t, const Swim<GeneralField<float>>&);
template void for_each(Device&, std::int64_t, const Swim<GeneralField<double>>&);

}  // namespace curlew::gpu
