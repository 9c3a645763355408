#include "device/launch.cuh"
#include "physics/track_fit.hpp"

namespace curlew::gpu {

template void for_each(Device&, std::int64_t, const FitTracks<UniformField<float>>&);
template void for_each(Device&, std::int64_t, const FitTracks<UniformField<double>>&);
template void for_each(Device&, std::int64_t, const FitTracks<SolenoidField<float>>&);
template void for_each(Device&, std::int64_t, const FitTracks<SolenoidField<double>>&);
template void for_each(Device&, std::int64_t, const FitTracks<GeneralField<float>>&);
template void for_each(Device&, std::int64_t, const FitTracks<GeneralField<double>>&);

}  // namespace curlew::gpu
