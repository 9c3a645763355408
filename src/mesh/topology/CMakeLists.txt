curlew_module(PUBLIC curlew::element)
