#pragma once

#include "core/tetrahedron.hpp"

namespace curlew {

/// From a particle's r, s and t.
inline Barycentric weights_of(const Point& place) {
  return {1 - place.x - place.y - place.z, place.x, place.y, place.z};
}

}  // namespace curlew
