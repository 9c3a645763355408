#include "device/launch.cuh"
#include "physics/swim.hpp"

namespace curlew::gpu {

// A block lasts as long as its longest track, so blocks are small.
template <class Field, bool coasts>
struct BlocksFor<Swim<Field, coasts>> : Blocks<64, 0> {};
template <>
struct BlocksFor<Swim<SolenoidField<float>, true>> : Blocks<64, 10> {};

template void for_each(Device&, std::int64_t, const Swim<UniformField<float>, false>&);
template void for_each(Device&, std::int64_t, const Swim<UniformField<float>, true>&);
template void for_each(Device&, std::int64_t, const Swim<UniformField<double>, false>&);
template void for_each(Device&, std::int64_t, const Swim<UniformField<double>, true>&);
template void for_each(Device&, std::int64_t, const Swim<SolenoidField<float>, false>&);
template void for_each(Device&, std::int64_t, const Swim<SolenoidField<float>, true>&);
template void for_each(Device&, std::int64_t, const Swim<SolenoidField<double>, false>&);
template void for_each(Device&, std::int64_t, const Swim<SolenoidField<double>, true>&);
template void for_each(Device&, std::int64_t, const Swim<GeneralField<float>, false>&);
template void for_each(Device&, std::int64_t, const Swim<GeneralField<float>, true>&);
template void for_each(Device&, std::int64_t, const Swim<GeneralField<double>, false>&);
template void for_each(Device&, std::int64_t, const Swim<GeneralField<double>, true>&);

}  // namespace curlew::gpu
