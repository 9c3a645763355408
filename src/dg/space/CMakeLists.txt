curlew_module(PUBLIC curlew::device curlew::physics curlew::mesh_partition curlew::signal)
