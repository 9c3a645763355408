curlew_module(PUBLIC curlew::physics curlew::mesh_read)
