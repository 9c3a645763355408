curlew_module(PUBLIC curlew::parallel curlew::mesh_topology PRIVATE METIS::METIS)
