curlew_module(PUBLIC curlew::dg_space curlew::parallel_transport)
curlew_gpu_functors(physics/field_operations.hpp FOR_EACH PackFaces<T>)
