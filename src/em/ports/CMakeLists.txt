curlew_module(PUBLIC curlew::dg_dft curlew::em_modes PRIVATE Eigen3::Eigen Spectra::Spectra)
curlew_gpu_functors(port_circuit.hpp FOR_EACH "kernels::InColumns<{OpenVoltages|CircuitInputs|CircuitOutputs|SheetGhosts}<T>>")
