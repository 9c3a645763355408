curlew_module(PUBLIC curlew::particles_fields)
curlew_gpu_functors(swim.hpp FOR_EACH "Swim<{Uniform|Solenoid|General}Field<T>, {false|true}>")
