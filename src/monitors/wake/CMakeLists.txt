curlew_module(PUBLIC curlew::monitors)
