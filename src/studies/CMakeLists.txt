curlew_module(PUBLIC curlew::tally_readers curlew::simulation_loop)
