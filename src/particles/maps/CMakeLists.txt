curlew_module(PUBLIC curlew::particles)
