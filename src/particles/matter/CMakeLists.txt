curlew_module(PUBLIC curlew::particles_fields)
