curlew_module(PUBLIC curlew::core Random123::Random123)
