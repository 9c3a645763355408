curlew_module(PUBLIC curlew::dg_space PRIVATE Eigen3::Eigen Spectra::Spectra)
