curlew_module(
  SOURCES nodes.cpp reference_element.cpp
  PUBLIC curlew::core
  PRIVATE Eigen3::Eigen)
