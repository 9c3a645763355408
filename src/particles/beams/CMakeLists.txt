curlew_module(PUBLIC curlew::particles_tracking curlew::io_hdf5)
