curlew_module(PUBLIC curlew::config curlew::physics curlew::mesh_topology curlew::results)
