curlew_module(PUBLIC curlew::mesh_read curlew::checkpoint curlew::particles_maps)
