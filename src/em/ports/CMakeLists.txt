curlew_module(PUBLIC curlew::dg_dft PRIVATE Eigen3::Eigen Spectra::Spectra)
curlew_gpu_functors(port_circuit.hpp FOR_EACH "kernels::InColumns<{OpenVoltages|PortCircuits|PortGhosts}<T>>")
