curlew_module(PUBLIC curlew::dg_operator)
curlew_gpu_functors(physics/graph_fault.hpp FOR_EACH PassOnFault)
