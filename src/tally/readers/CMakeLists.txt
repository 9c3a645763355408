curlew_module(PUBLIC curlew::tally_scoring)
