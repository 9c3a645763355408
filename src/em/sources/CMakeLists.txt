curlew_module(PUBLIC curlew::em_beam curlew::em_pml curlew::em_ports curlew::em_statics PRIVATE Eigen3::Eigen)
curlew_gpu_functors(incident_wave.hpp FOR_EACH kernels::InColumns<IncidentWave<T>>)
curlew_gpu_functors(layered_wave.hpp FOR_EACH kernels::InColumns<LayeredWave<T>>)
