curlew_module(PUBLIC curlew::monitors_spectral)
