curlew_module(PUBLIC curlew::particles_push)
curlew_gpu_functors(cloud_ties.hpp FOR_EACH SumClouds TieClouds)
