curlew_module(PUBLIC curlew::dg_dft curlew::em_terminations curlew::em_potentials PRIVATE Eigen3::Eigen)
curlew_gpu_functors(port_circuit.hpp FOR_EACH kernels::InColumns<SheetGhosts<T>> FOR_EACH_TEAM PortCircuits<T>)
