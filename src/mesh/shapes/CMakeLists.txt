curlew_module(PUBLIC curlew::mesh_read curlew::config)
