// The GPU's copies of the functions that generic launches run.
#include "device/launch.cuh"
#include "physics/field_operations.hpp"
#include "physics/low_storage_update.hpp"

namespace curlew::gpu {

#define CURLEW_FOR_EACH(Function)                                        \
  template void for_each(Device&, std::int64_t, const Function<float>&); \
  template void for_each(Device&, std::int64_t, const Function<double>&)

CURLEW_FOR_EACH(CopyFields);
CURLEW_FOR_EACH(FillWithNoise);
CURLEW_FOR_EACH(PackFaces);
CURLEW_FOR_EACH(SamplePoint);
CURLEW_FOR_EACH(UpdateInPlace);

template void sum(Device&, std::int64_t, const EnergyTerms<float>&, double*, double*);
template void sum(Device&, std::int64_t, const EnergyTerms<double>&, double*, double*);

}  // namespace curlew::gpu
