curlew_module(PUBLIC curlew::core PRIVATE Eigen3::Eigen)
