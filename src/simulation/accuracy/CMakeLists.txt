curlew_module(PUBLIC curlew::simulation PRIVATE curlew::dg_cfl curlew::dg_edges)
