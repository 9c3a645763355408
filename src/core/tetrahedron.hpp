#pragma once

#include <algorithm>
#include <array>

#include "core/vec3.hpp"

namespace curlew {

/// Barycentric coordinates: the weights of a tetrahedron's four corners, which sum to 1. The reference
/// coordinates r, s and t are the last three. Face f lies opposite corner f, where weight f is 0.
using Barycentric = std::array<double, 4>;

using Corners = std::array<Point, 4>;

inline constexpr int faces_per_element = 4;

/// The shape of an affine tetrahedron: its edges from corner 0, which are dx/dr, dx/ds and dx/dt.
template <class T>
struct Edges {
  Vec3<T> r, s, t;

  /// Six times the volume, and negative if the corners are in left-handed order.
  CURLEW_HOST_DEVICE T jacobian() const { return dot(r, cross(s, t)); }

  /// The gradient of a corner's weight, times the Jacobian.
  CURLEW_HOST_DEVICE Vec3<T> scaled_gradient(int corner) const {
    const Vec3<T> first = corner == 0 ? t - r : corner == 1 ? s : corner == 2 ? t : r;
    const Vec3<T> second = corner == 0 ? s - r : corner == 1 ? t : corner == 2 ? r : s;
    return cross(first, second);
  }
};

inline Edges<double> edges_of(const Corners& corners) {
  return {corners[1] - corners[0], corners[2] - corners[0], corners[3] - corners[0]};
}

inline double volume_of(const Corners& corners) { return std::abs(edges_of(corners).jacobian()) / 6; }

inline double inradius_of(const Corners& corners) {
  const Edges<double> edges = edges_of(corners);
  double twice_the_area = 0;
  for (int face = 0; face < faces_per_element; ++face) twice_the_area += norm(edges.scaled_gradient(face));
  return std::abs(edges.jacobian()) / twice_the_area;
}

inline Point outward_normal(const Corners& corners, int face) {
  const Edges<double> edges = edges_of(corners);
  const Point gradient = edges.scaled_gradient(face);
  return std::copysign(1 / norm(gradient), -edges.jacobian()) * gradient;
}

inline double longest_edge_of(const Corners& corners) {
  double longest = 0;
  for (int a = 0; a < 4; ++a) {
    for (int b = 0; b < a; ++b) longest = std::max(longest, norm(corners[a] - corners[b]));
  }
  return longest;
}

inline Point position_in(const Corners& corners, const Barycentric& weights) {
  const Edges<double> edges = edges_of(corners);
  return corners[0] + (weights[1] * edges.r + weights[2] * edges.s + weights[3] * edges.t);
}

inline constexpr Barycentric element_centre{0.25, 0.25, 0.25, 0.25};

inline Point centroid_of(const Corners& corners) { return position_in(corners, element_centre); }

/// Corner `i` of a face, for `i` up to 2. They come in the element's order.
constexpr int corner_of_face(int face, int i) { return i < face ? i : i + 1; }

inline Barycentric weights_in(const Corners& corners, const Point& position) {
  const Edges<double> edges = edges_of(corners);
  const Point offset = (1 / edges.jacobian()) * (position - corners[0]);
  Barycentric weights{1, 0, 0, 0};
  for (int corner = 0; corner < 4; ++corner) weights[corner] += dot(edges.scaled_gradient(corner), offset);
  return weights;
}

/// How far a point is outside the element, as a fraction of the element's height. It is negative inside.
inline double overshoot(const Barycentric& weights) {
  return -*std::min_element(weights.begin(), weights.end());
}

/// The tolerance lets a point count as inside if the user typed it to lie on a face.
inline bool is_inside(const Barycentric& weights) {
  constexpr double tolerance = 1e-8;
  return overshoot(weights) <= tolerance;
}

}  // namespace curlew
