// GPU instantiations of the functors for TF/SF sources, ports and spectra.
#include "device/launch.cuh"
#include "physics/dft.hpp"
#include "physics/incident_wave.hpp"
#include "physics/port_circuit.hpp"
#include "physics/surface_fields.hpp"
#include "physics/volume_loss.hpp"

namespace curlew::gpu {

CURLEW_FOR_EACH(IncidentWave);
CURLEW_FOR_EACH(PortCircuit);
CURLEW_FOR_EACH(PortGhosts);
CURLEW_FOR_EACH(SampleElements);
CURLEW_FOR_EACH(TraceFaces);
template void for_each(Device&, std::int64_t, const AddRows&);
template void for_each(Device&, std::int64_t, const AddToDft<BufferedSampler>&);
template void for_each(Device&, std::int64_t, const AddToDft<FieldSampler<float>>&);
template void for_each(Device&, std::int64_t, const AddToDft<FieldSampler<double>>&);
template void for_each(Device&, std::int64_t, const FindCurrents&);
template void for_each(Device&, std::int64_t, const RadiateSlices&);
template void for_each(Device&, std::int64_t, const SetPhasors&);

template void sum(Device&, std::int64_t, const FluxTerms&, double*, double*);
template void sum(Device&, std::int64_t, const OpenVoltage<float>&, double*, double*);
template void sum(Device&, std::int64_t, const OpenVoltage<double>&, double*, double*);
template void sum(Device&, std::int64_t, const SquareTerms&, double*, double*);

}  // namespace curlew::gpu
