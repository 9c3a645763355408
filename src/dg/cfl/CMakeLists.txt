curlew_module(PUBLIC curlew::dg_access)
