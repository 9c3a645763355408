curlew_module(PUBLIC curlew::particles_space_charge)
