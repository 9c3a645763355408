#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "dg/space/face_shape.hpp"

namespace curlew::em {

/// The Laplacian on a port's faces, in continuous finite elements. An edge where a function is not fixed has
/// the natural (Neumann) boundary condition.
class SurfaceLaplacian {
 public:
  using Function = std::vector<double>;

  struct Mode {
    double wave_number;  ///< in 1/m
    Function shape;
  };

  /// A function may jump across the `cuts`.
  SurfaceLaplacian(std::vector<dg::FaceShape> faces, int order, const std::set<mesh::EdgeKey>& cuts);

  /// The harmonic function with these values on these edges.
  Function potential(const std::map<mesh::EdgeKey, double>& values) const;

  /// A point source.
  struct Load {
    int face;
    element::FacePoint point;
    double strength;
  };
  /// The solution of  (κ² - ∇²) u = Σ strength δ,  with u = `on_edges` on the `fixed` edges.
  Function solution(double kappa, const std::set<mesh::EdgeKey>& fixed,
                    const std::function<double(const Point&)>& on_edges,
                    const std::vector<Load>& loads) const;

  /// The two lowest eigenmodes that are not constant, in ascending order. They may be a degenerate pair.
  std::vector<Mode> lowest_modes(const std::set<mesh::EdgeKey>& zero_on) const;

  double value(const Function& function, int face, const element::FacePoint& point) const;
  Vec3<double> gradient(const Function& function, int face, const element::FacePoint& point) const;

 private:
  struct System;
  std::shared_ptr<const System> system_;
};

}  // namespace curlew::em
