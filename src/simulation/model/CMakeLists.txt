curlew_module(PUBLIC curlew::dg_cfl curlew::simulation_storage PRIVATE curlew::dg_edges)
