curlew_module(
  ALL_SOURCES
  PUBLIC curlew::checkpoint curlew::config curlew::device curlew::mesh curlew::output curlew::parallel curlew::physics curlew::results
  PRIVATE curlew::cuda Eigen3::Eigen)
