curlew_module(PUBLIC curlew::em_statics curlew::em_materials curlew::em_ports)
curlew_gpu_functors(conductor_wall.hpp FOR_EACH_TEAM "LadderWall<T, ConductorWall>")
curlew_gpu_functors(layer_wall.hpp FOR_EACH_TEAM "LadderWall<T, {OuterLayer|SheetLayer}>")
