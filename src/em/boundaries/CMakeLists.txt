curlew_module(PUBLIC curlew::em_statics curlew::em_materials curlew::em_ports)
curlew_gpu_functors(conductor_wall.hpp FOR_EACH kernels::InColumns<kernels::ItemRun<ConductorWall<T>>>)
curlew_gpu_functors(layer_wall.hpp FOR_EACH kernels::InColumns<LayerWall<T>>)
