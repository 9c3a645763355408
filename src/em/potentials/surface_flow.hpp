#pragma once

#include <set>
#include <vector>

#include "dg/space/face_shape.hpp"

namespace curlew::em {

/// The steady flow of 1 A through a resistive sheet, by hybridised mixed finite elements. Unlike the gradient
/// of a computed potential, it is exactly divergence-free and does not leak through the sheet's edge. It is
/// therefore the trace of a discrete static H, and the upwind flux finds no jump to damp.
class SurfaceFlow {
 public:
  /// The current is a polynomial of `order` on each face. It enters through the edges `from` and leaves
  /// through those `to`, each at one potential, and crosses none of the `cuts`.
  SurfaceFlow(std::vector<dg::FaceShape> faces, int order, const std::vector<mesh::EdgeKey>& from,
              const std::vector<mesh::EdgeKey>& to, const std::set<mesh::EdgeKey>& cuts);

  /// The surface current density, in A/m.
  Vec3<double> density(int face, const element::FacePoint& point) const;

 private:
  std::vector<dg::FaceShape> faces_;
  int order_;
  std::vector<std::vector<double>> stream_functions_;  // [face][node], of order `order_` + 1
};

}  // namespace curlew::em
