curlew_module(
  SOURCES bernstein.cpp  curved_shape.cpp lattice.cpp nodes.cpp quadrature.cpp reference_element.cpp shape.cpp
  PUBLIC curlew::core
  PRIVATE Eigen3::Eigen)
