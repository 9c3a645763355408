#pragma once

#include <functional>

#include "dg/space/face_shape.hpp"
#include "dg/space/surface.hpp"
#include "em/ports/port_terminals.hpp"
#include "em/terminations/port_model.hpp"

namespace curlew::em {

/// A port's faces, on the rank that owns them, and tangential fields at their quadrature points.
class PortFaces {
 public:
  using Field = std::vector<Vec3<double>>;

  /// Both must outlive it.
  PortFaces(const dg::Surface& surface, const dg::Discretisation& space);

  const std::vector<dg::FaceShape>& shapes() const { return shapes_; }
  Field tabulate(const std::function<Vec3<double>(int face, const element::FacePoint&)>& function) const;
  /// The integral of a field, and of its square.
  Vec3<double> sum_of(const Field& field) const;
  double square_of(const Field& field) const;
  static Field scaled(double factor, Field field);

  /// A uniform field with 1 V from end to end, of one piece or of the whole surface.
  Field uniform(const Vec3<double>& direction, std::optional<int> piece) const;

  /// Projects a surface current onto the nodes of the affine faces.
  FaceField on_affine(const Field& current) const;
  /// Pulls one back from the curved face to the affine one.
  static Vec3<double> on_affine(const dg::FaceShape& shape, const element::FacePoint& point,
                                const Vec3<double>& current);

 private:
  const dg::Surface& surface_;
  element::ReferenceFace reference_;
  std::vector<dg::FaceShape> shapes_;
  std::vector<double> areas_;  // the quadrature weights, as areas
};

}  // namespace curlew::em
