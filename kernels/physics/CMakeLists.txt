curlew_module(PUBLIC curlew::core)
