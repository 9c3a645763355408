curlew_module(PUBLIC curlew::config curlew::results curlew::dg_time PRIVATE PkgConfig::yaml-cpp)
curlew_gpu_functors(physics/medium_currents.hpp FOR_EACH InColumns<MediumCurrents<T>>)
curlew_gpu_functors(pole_energy.hpp SUM PoleEnergy<T>)
