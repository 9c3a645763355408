#pragma once

#include <algorithm>
#include <limits>

#include "core/vec3.hpp"

namespace curlew {

/// An axis-aligned bounding box.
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

  bool contains(const Point& p) const {
    return min.x <= p.x && p.x <= max.x && min.y <= p.y && p.y <= max.y && min.z <= p.z && p.z <= max.z;
  }
  bool overlaps(const Bounds& other) const {
    return min.x <= other.max.x && other.min.x <= max.x && min.y <= other.max.y && other.min.y <= max.y &&
           min.z <= other.max.z && other.min.z <= max.z;
  }
  Bounds widened(double margin) const {
    const Point step{margin, margin, margin};
    return {min - step, max + step};
  }
  double longest_side() const { return std::max({max.x - min.x, max.y - min.y, max.z - min.z}); }
};

}  // namespace curlew
