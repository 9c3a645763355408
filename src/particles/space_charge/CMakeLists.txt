curlew_module(PUBLIC curlew::particles_container)
curlew_gpu_functors(cloud_ties.hpp FOR_EACH SumClouds TieClouds)
