curlew_module(PUBLIC curlew::dg_cfl curlew::simulation_storage curlew::simulation_accuracy PRIVATE curlew::dg_edges)
