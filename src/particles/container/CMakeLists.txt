curlew_module(PUBLIC curlew::particles_push)
