curlew_module(PUBLIC curlew::particles_pic)
