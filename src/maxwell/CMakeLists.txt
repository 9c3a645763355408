# The kernels stay private, so nothing outside this folder can know how fields are stored.
curlew_module(
  ALL_SOURCES
  PUBLIC curlew::checkpoint curlew::config curlew::device curlew::element curlew::mesh curlew::parallel curlew::results
  PRIVATE curlew::cpu curlew::cuda Eigen3::Eigen Spectra::Spectra PkgConfig::yaml-cpp)
