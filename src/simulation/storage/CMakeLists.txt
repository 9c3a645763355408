curlew_module(PUBLIC curlew::report curlew::simulation)
