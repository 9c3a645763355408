curlew_module(PUBLIC curlew::em_modes PRIVATE Eigen3::Eigen)
