curlew_module(
  SOURCES curved_shape.cpp nodes.cpp reference_element.cpp
  PUBLIC curlew::core
  PRIVATE Eigen3::Eigen)
