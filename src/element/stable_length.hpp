#pragma once

#include "element/shape.hpp"

namespace curlew::element {

/// The length that an element's time step follows: its inradius, or less where a curved one is squeezed.
inline double stable_length_of(const Shape& shape) {
  double least = inradius_of(shape.corners());
  for (int corner = 0; shape.is_curved() && corner < 4; ++corner) {
    Barycentric near{0.05, 0.05, 0.05, 0.05};
    near[corner] = 0.85;
    const Tensor bend = shape.deformation(near);
    Corners bent = shape.corners();
    for (Point& point : bent) point = bend * point;
    least = std::min(least, inradius_of(bent));
  }
  return least;
}

}  // namespace curlew::element
