curlew_module(PUBLIC curlew::studies)
