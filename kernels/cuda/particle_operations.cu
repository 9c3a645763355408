#include "device/launch.cuh"
#include "physics/field_exchange.hpp"
#include "physics/particle_operations.hpp"

namespace curlew::gpu {

template void for_each(Device&, std::int64_t, const CountByElement&);
template void for_each(Device&, std::int64_t, const MoveToBins&);
template void for_each(Device&, std::int64_t, const PickParticles&);
template void for_each(Device&, std::int64_t, const SumCharges&);
CURLEW_FOR_EACH(DepositVelocities);
CURLEW_FOR_EACH(SampleParticles);
CURLEW_FOR_EACH(FieldsToSeries);
CURLEW_FOR_EACH(MomentsToKicks);
CURLEW_FOR_EACH(WeighKicks);
CURLEW_FOR_EACH(CorrectKicks);
template void sum(Device&, std::int64_t, const ParticleTerms&, double*, double*);

}  // namespace curlew::gpu
