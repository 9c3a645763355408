#pragma once

#include <algorithm>
#include <limits>

#include "core/vec3.hpp"

namespace curlew {

/// The smallest box along the axes that holds a set of points.
struct Bounds {
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  Point min{infinity, infinity, infinity};
  Point max{-infinity, -infinity, -infinity};

  void include(const Point& point) {
    for (int axis = 0; axis < 3; ++axis) {
      min[axis] = std::min(min[axis], point[axis]);
      max[axis] = std::max(max[axis], point[axis]);
    }
  }

  Point centre() const { return 0.5 * (min + max); }
  double longest_side() const { return std::max({max.x - min.x, max.y - min.y, max.z - min.z}); }
};

}  // namespace curlew
