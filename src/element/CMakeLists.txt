curlew_module(
  SOURCES bernstein.cpp curved_shape.cpp lattice.cpp nodes.cpp quadrature.cpp reference_element.cpp
          reference_face.cpp shape.cpp
  PUBLIC curlew::core
  PRIVATE Eigen3::Eigen)
