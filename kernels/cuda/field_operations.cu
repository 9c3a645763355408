// GPU instantiations of the functors on the fields.
#include "device/launch.cuh"
#include "physics/conductor_wall.hpp"
#include "physics/driven_current.hpp"
#include "physics/field_operations.hpp"
#include "physics/graph_fault.hpp"
#include "physics/lts_interface.hpp"
#include "physics/low_storage_update.hpp"
#include "physics/medium_currents.hpp"
#include "physics/pole_energy.hpp"

namespace curlew::gpu {

CURLEW_FOR_EACH(BlendTraces);
CURLEW_FOR_EACH(ConductorWall);
CURLEW_FOR_EACH(DrivenCurrent);
CURLEW_FOR_EACH(FillWithNoise);
CURLEW_FOR_EACH(LinkGhosts);
CURLEW_FOR_EACH(MediumCurrents);
CURLEW_FOR_EACH(PackFaces);
CURLEW_FOR_EACH(SamplePoints);
CURLEW_FOR_EACH(UpdateRuns);
template void for_each(Device&, std::int64_t, const PassOnFault&);

template void sum(Device&, std::int64_t, const EnergyTerms<float>&, double*, double*);
template void sum(Device&, std::int64_t, const EnergyTerms<double>&, double*, double*);
template void sum(Device&, std::int64_t, const PoleEnergy<float>&, double*, double*);
template void sum(Device&, std::int64_t, const PoleEnergy<double>&, double*, double*);
template void sum(Device&, std::int64_t, const ListedTerms&, double*, double*);

}  // namespace curlew::gpu
