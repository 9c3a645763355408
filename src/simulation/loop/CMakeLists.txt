curlew_module(PUBLIC curlew::simulation_model)
