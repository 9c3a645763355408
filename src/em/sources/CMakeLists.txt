curlew_module(PUBLIC curlew::em_pml curlew::em_ports)
curlew_gpu_functors(incident_wave.hpp FOR_EACH kernels::InColumns<IncidentWave<T>>)
