curlew_module(PUBLIC curlew::particles PRIVATE Eigen3::Eigen)
