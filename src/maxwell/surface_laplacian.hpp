#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "element/reference_face.hpp"
#include "element/shape.hpp"
#include "mesh/triangle.hpp"

namespace curlew {

/// One face of an element, straight or curved.
struct FaceShape {
  Shape element;
  int face;

  Point corner(int i) const { return element.corners()[corner_of_face(face, i)]; }

  /// The derivatives of the position along the edges from corner 0.
  std::array<Point, 2> edges_at(const FacePoint& point) const {
    const Tensor bending = element.bending(on_face(face, point));
    return {bending * (corner(1) - corner(0)), bending * (corner(2) - corner(0))};
  }
};

/// Laplace's operator on some faces, in continuous finite elements. Where a function is not fixed, its slope
/// across the rim is zero.
class SurfaceLaplacian {
 public:
  using Function = std::vector<double>;

  struct Mode {
    double wave_number;  ///< in 1/m
    Function shape;
  };

  /// A function may jump across the `cuts`.
  SurfaceLaplacian(std::vector<FaceShape> faces, int order, const std::set<EdgeKey>& cuts);
  ~SurfaceLaplacian();
  SurfaceLaplacian(const SurfaceLaplacian&) = delete;
  SurfaceLaplacian& operator=(const SurfaceLaplacian&) = delete;

  /// The harmonic function with these values on these edges.
  Function potential(const std::map<EdgeKey, double>& values) const;

  /// The lowest few that are not constant, in ascending order.
  std::vector<Mode> lowest_modes(const std::set<EdgeKey>& zero_on) const;

  Vec3<double> gradient(const Function& function, int face, const FacePoint& point) const;

 private:
  struct System;
  std::unique_ptr<const System> system_;
};

}  // namespace curlew
