#pragma once

#include <array>
#include <vector>

#include "core/matrix.hpp"
#include "element/reference_element.hpp"

namespace curlew::element {

/// Barycentric coordinates on a face, whose corners come in the element's order.
using FacePoint = std::array<double, 3>;

inline Barycentric on_face(int face, const FacePoint& point) {
  Barycentric weights{};
  for (int corner = 0; corner < 3; ++corner) weights[corner_of_face(face, corner)] = point[corner];
  return weights;
}

/// The element's nodes on one of its faces.
inline std::vector<FacePoint> nodes_on(const ReferenceElement& element, int face) {
  std::vector<FacePoint> points(element.face_node_count());
  for (int i = 0; FacePoint & point : points) {
    const Barycentric& at = element.nodes()[element.face_node(face, i++)];
    for (int corner = 0; corner < 3; ++corner) point[corner] = at[corner_of_face(face, corner)];
  }
  return points;
}

/// The Gauss-Legendre rule on [0, 1], exact for products of two polynomials of `order`.
struct LineQuadrature {
  explicit LineQuadrature(int order);

  std::vector<double> points, weights;
};

/// A rule for the mean over a triangle, exact for products of two polynomials of `order`.
struct FaceQuadrature {
  explicit FaceQuadrature(int order);

  std::vector<FacePoint> points;
  std::vector<double> weights;
};

/// Operators on the nodes of any one face.
struct ReferenceFace {
  explicit ReferenceFace(const ReferenceElement& element);

  FaceQuadrature quadrature;
  Matrix to_quadrature;
  Matrix from_quadrature;  ///< the L² projection
  Matrix mass;             ///< the mass matrix, divided by the area
};

}  // namespace curlew::element
