curlew_module(PUBLIC curlew::dg_access curlew::em_potentials PRIVATE Eigen3::Eigen)
curlew_gpu_functors(bunch_rates.hpp FOR_EACH SampleWaveforms<T> AddBunchRates<T>)
