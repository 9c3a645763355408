curlew_module(PUBLIC curlew::dg_space PRIVATE curlew::dg_edges Eigen3::Eigen Spectra::Spectra)
