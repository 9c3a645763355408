curlew_module(PUBLIC curlew::monitors_spectral PRIVATE Eigen3::Eigen)
