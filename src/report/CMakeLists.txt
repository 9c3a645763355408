curlew_module(PUBLIC curlew::results)
