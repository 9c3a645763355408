#include "device/launch.cuh"
#include "physics/field_exchange.hpp"
#include "physics/particle_operations.hpp"

namespace curlew::gpu {

template void for_each(Device&, std::int64_t, const CountByElement&);
template void for_each(Device&, std::int64_t, const MoveToBins&);
template void for_each(Device&, std::int64_t, const PickParticles&);
template void for_each(Device&, std::int64_t, const SumCharges&);
template void for_each(Device&, std::int64_t, const DepositVelocities<float>&);
template void for_each(Device&, std::int64_t, const DepositVelocities<double>&);
template void for_each(Device&, std::int64_t, const SightParticles<float>&);
template void for_each(Device&, std::int64_t, const SightParticles<double>&);
template void for_each(Device&, std::int64_t, const FieldsToSeries<float>&);
template void for_each(Device&, std::int64_t, const FieldsToSeries<double>&);
template void for_each(Device&, std::int64_t, const MomentsToKicks<float>&);
template void for_each(Device&, std::int64_t, const MomentsToKicks<double>&);
template void for_each(Device&, std::int64_t, const WeighKicks<float>&);
template void for_each(Device&, std::int64_t, const WeighKicks<double>&);
template void for_each(Device&, std::int64_t, const CorrectKicks<float>&);
template void for_each(Device&, std::int64_t, const CorrectKicks<double>&);
template void sum(Device&, std::int64_t, const ParticleTerms&, double*, double*);

}  // namespace curlew::gpu
