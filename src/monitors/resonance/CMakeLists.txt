curlew_module(PUBLIC curlew::monitors PRIVATE Eigen3::Eigen)
