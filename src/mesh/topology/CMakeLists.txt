curlew_module(PUBLIC curlew::element PRIVATE Eigen3::Eigen)
