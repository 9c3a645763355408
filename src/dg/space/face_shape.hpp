#pragma once

#include "element/reference_face.hpp"
#include "element/shape.hpp"
#include "mesh/topology/triangle.hpp"

namespace curlew::dg {

/// One face of an element, straight or curved.
struct FaceShape {
  element::Shape element;
  int face;

  /// Wraps a flat triangle as face 3 of an affine element.
  static FaceShape of(const mesh::Triangle& triangle) {
    const auto& [a, b, c] = triangle.corners;
    return {element::Shape({a, b, c, a + norm(b - a) * triangle.normal()}, nullptr), 3};
  }

  Point corner(int i) const { return element.corners()[corner_of_face(face, i)]; }

  mesh::Triangle affine() const { return {{corner(0), corner(1), corner(2)}}; }

  /// The edge from corner `i` to the next.
  mesh::EdgeKey edge(int i) const { return {corner(i), corner((i + 1) % 3)}; }

  /// The derivatives of the position along the edges from corner 0.
  std::array<Point, 2> edges_at(const element::FacePoint& point) const {
    const Tensor deformation = element.deformation(element::on_face(face, point));
    return {deformation * (corner(1) - corner(0)), deformation * (corner(2) - corner(0))};
  }

  /// The tangential part of a vector at a point of the face.
  Vec3<double> along(const element::FacePoint& point, const Vec3<double>& vector) const {
    const auto [a, b] = edges_at(point);
    const Point normal = cross(a, b);
    return vector - dot(vector, normal) / dot(normal, normal) * normal;
  }
};

}  // namespace curlew::dg
