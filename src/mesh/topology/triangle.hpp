#pragma once

#include <array>
#include <utility>

#include "core/tetrahedron.hpp"

namespace curlew::mesh {

/// Identifies an edge by its end points. Elements that share a vertex have identical coordinates for it.
class EdgeKey {
 public:
  EdgeKey() = default;
  EdgeKey(const Point& a, const Point& b) : ends_{{{a.x, a.y, a.z}, {b.x, b.y, b.z}}} {
    if (ends_[1] < ends_[0]) std::swap(ends_[0], ends_[1]);
  }

  Point end(int which) const { return {ends_[which][0], ends_[which][1], ends_[which][2]}; }
  auto operator<=>(const EdgeKey&) const = default;

 private:
  std::array<std::array<double, 3>, 2> ends_;
};

/// A triangle whose corners run anticlockwise about its normal.
struct Triangle {
  std::array<Point, 3> corners;

  /// An element's face, with the outward normal.
  static Triangle of_face(const Corners& element, int face) {
    const Triangle listed{{element[corner_of_face(face, 0)], element[corner_of_face(face, 1)],
                           element[corner_of_face(face, 2)]}};
    return dot(listed.area_vector(), element[face] - listed.corners[0]) < 0 ? listed : listed.flipped();
  }

  Triangle flipped() const { return {{corners[0], corners[2], corners[1]}}; }
  Point area_vector() const { return 0.5 * cross(corners[1] - corners[0], corners[2] - corners[0]); }
  double area() const { return norm(area_vector()); }
  Point normal() const { return 1 / area() * area_vector(); }
  Point centre() const { return 1.0 / 3 * (corners[0] + corners[1] + corners[2]); }

  /// From corner `i` to the next.
  EdgeKey edge(int i) const { return {corners[i], corners[(i + 1) % 3]}; }

  /// Two unit vectors, whose cross product is the normal.
  std::array<Point, 2> tangents() const {
    const Point along = 1 / norm(corners[1] - corners[0]) * (corners[1] - corners[0]);
    return {along, cross(normal(), along)};
  }
};

}  // namespace curlew::mesh
