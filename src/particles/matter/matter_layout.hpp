// Where the materials lie. All of it is in double precision, so that a foil keeps its thickness far from the
// origin.
#pragma once

#include <span>

#include "core/box_tree.hpp"
#include "core/tetrahedron.hpp"
#include "particles/fields/arc.hpp"
#include "physics/out_of_line.hpp"

namespace curlew::particles {

struct MaterialVolume {
  Bounds box;
  double inner_radius, radius;
  int medium;

  CURLEW_HOST_DEVICE bool holds(const Point& at) const { return depth_of(at) >= 0; }

  /// It is negative outside. Its size is never more than the distance to the surface.
  CURLEW_HOST_DEVICE double depth_of(const Point& at) const {
    const double r = std::sqrt(at.x * at.x + at.y * at.y);
    double depth = inner_radius > 0 ? std::min(r - inner_radius, radius - r) : radius - r;
    CURLEW_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      depth = std::min({depth, at[axis] - box.min[axis], box.max[axis] - at[axis]});
    }
    return depth;
  }
};

struct MaterialTetrahedron {
  Point origin;
  Edges<double> edges;
  int medium;

  /// The distance to the nearest face's plane, which is negative outside.
  CURLEW_HOST_DEVICE double depth_of(const Point& at) const {
    const double jacobian = edges.jacobian();
    double depth = Bounds::infinity;
    CURLEW_UNROLL
    for (int face = 0; face < faces_per_element; ++face) {
      const Point gradient = edges.scaled_gradient(face);
      const double height = dot(gradient, at - origin) + (face == 0 ? jacobian : 0);
      depth = std::min(depth, (jacobian > 0 ? height : -height) / norm(gradient));
    }
    return depth;
  }
};

/// A face of a mesh with another medium on each side.
struct BorderFace {
  Point corner, first_edge, second_edge;
};

/// Medium 0 is the surroundings, and the others are the materials in order.
struct MatterLayout {
  using Tree = std::span<const BoxTree::Branch>;
  static constexpr double no_border = 2;

  std::span<const MaterialVolume> volumes;
  const MaterialTetrahedron* tetrahedra;
  const BorderFace* faces;
  Tree tetrahedron_tree, face_tree;
  double size;  ///< the largest coordinate of any border
  double blur;  ///< how far a step may go past a border

  CURLEW_HOST_DEVICE double rounding_at(const Point& at) const {
    return 1e-13 * (size + std::abs(at.x) + std::abs(at.y) + std::abs(at.z));
  }

  CURLEW_OUT_OF_LINE int medium_at(Point at) const {
    int medium = 0;
    for (const MaterialVolume& volume : volumes) {
      if (volume.holds(at)) medium = volume.medium;
    }
    const double slack = rounding_at(at) / 4;
    for_each_near(tetrahedron_tree, at, {}, slack, [&](int index) {
      if (tetrahedra[index].depth_of(at) >= -slack) medium = std::max(medium, tetrahedra[index].medium);
    });
    return medium;
  }

  /// A distance within which no border lies.
  CURLEW_OUT_OF_LINE double clearance_at(Point at) const {
    double least = Bounds::infinity;
    for (const MaterialVolume& volume : volumes) least = std::min(least, std::abs(volume.depth_of(at)));
    if (face_tree.empty()) return least;
    const double in_the_mesh = MaterialVolume{face_tree[0].bounds, 0, Bounds::infinity, 0}.depth_of(at);
    return std::min(least, std::max(0.0, -in_the_mesh));
  }

  /// The fraction of an arc at which it has first passed a border, or `no_border`. It may also find a
  /// surface that has one medium on both sides.
  CURLEW_OUT_OF_LINE double first_border(Arc<double> arc) const {
    const double rounding = rounding_at(arc.start);
    double share = no_border;
    for (const MaterialVolume& volume : volumes) {
      share = std::min(share, first_passing(volume, arc, rounding));
    }
    const double bulge = (norm(arc.first_slope - arc.change) + norm(arc.last_slope - arc.change)) / 4;
    for_each_near(face_tree, arc.start, arc.change, bulge + 4 * rounding,
                  [&](int index) { share = std::min(share, first_passing(faces[index], arc, rounding)); });
    return share;
  }

 private:
  /// Where a quantity has passed a level by more than rounding. One that starts on it may leave either way.
  CURLEW_HOST_DEVICE static double passing(const Cubic<double>& value, double level, double rounding) {
    const double gap = value.from - level;
    const auto from_side = [&](double side) {
      if (side * gap < -rounding) return double{no_border};
      return first_root(side * gap + 2 * rounding, side * value.from_slope,
                        side * (gap + value.change) + 2 * rounding, side * value.to_slope);
    };
    return std::isfinite(level) ? std::min(from_side(1), from_side(-1)) : double{no_border};
  }

  CURLEW_HOST_DEVICE static double first_passing(const MaterialVolume& volume, const Arc<double>& arc,
                                                 double rounding) {
    const Cubic<double> square = arc.radius_squared();
    double share = no_border;
    for (int axis = 0; axis < 4; ++axis) {
      const bool is_radial = axis == 3;
      const Cubic<double> place = is_radial ? square : arc.along(axis);
      const double inner =
          volume.inner_radius > 0 ? volume.inner_radius * volume.inner_radius : -Bounds::infinity;
      const double low = is_radial ? inner : volume.box.min[axis];
      const double high = is_radial ? volume.radius * volume.radius : volume.box.max[axis];
      const double slack = is_radial ? 2 * rounding * std::sqrt(square.from) : rounding;
      if (place.high() < low - slack || place.low() > high + slack) return no_border;
      share = std::min({share, passing(place, low, slack), passing(place, high, slack)});
    }
    return share;
  }

  CURLEW_HOST_DEVICE static double first_passing(const BorderFace& face, const Arc<double>& arc,
                                                 double rounding) {
    const Point across = cross(face.first_edge, face.second_edge);
    const Point normal = 1 / norm(across) * across;
    const Cubic<double> height{dot(normal, arc.start - face.corner), dot(normal, arc.first_slope),
                               dot(normal, arc.change), dot(normal, arc.last_slope)};
    const double share = passing(height, 0, rounding);
    // An arc that turns back may pass the plane twice, and the second time through the face.
    if (share > 1 || height.from_slope * height.to_slope < 0) return share;
    // The faces overlap a little, so that nothing slips between two.
    constexpr double overlap = 1e-3;
    const Point offset = 1 / norm(across) * (arc.position_at(share) - face.corner);
    const double a = dot(normal, cross(offset, face.second_edge)),
                 b = dot(normal, cross(face.first_edge, offset));
    return a > -overlap && b > -overlap && a + b < 1 + overlap ? share : double{no_border};
  }

  /// Visits the leaves whose boxes come within `margin` of a segment, along each axis.
  CURLEW_HOST_DEVICE static void for_each_near(Tree tree, const Point& start, const Point& run, double margin,
                                               const auto& visit) {
    const Point inverse{1 / run.x, 1 / run.y, 1 / run.z};
    for (std::size_t next = 0; next < tree.size();) {
      const BoxTree::Branch branch = tree[next];
      double from = 0, to = 1;
      CURLEW_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const double low = (branch.bounds.min[axis] - margin - start[axis]) * inverse[axis];
        const double high = (branch.bounds.max[axis] + margin - start[axis]) * inverse[axis];
        from = std::max(from, std::min(low, high));
        to = std::min(to, std::max(low, high));
      }
      if (from <= to && branch.size == 1) visit(branch.box);
      next += from <= to ? 1 : branch.size;
    }
  }
};

}  // namespace curlew::particles
