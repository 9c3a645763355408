#include "em/ports/port_faces.hpp"

#include <algorithm>

namespace curlew::em {

PortFaces::PortFaces(const dg::Surface& surface, const dg::Discretisation& space)
    : surface_(surface), reference_(space.element) {
  for (const dg::SurfaceFace& own : surface.own_faces()) {
    const dg::FaceShape& shape =
        shapes_.emplace_back(dg::FaceShape{space.part.shape(space.part[own.face.element]), own.face.face});
    for (std::size_t i = 0; i < reference_.quadrature.points.size(); ++i) {
      const auto [a, b] = shape.edges_at(reference_.quadrature.points[i]);
      areas_.push_back(reference_.quadrature.weights[i] * norm(cross(a, b)) / 2);
    }
  }
}

PortFaces::Field PortFaces::tabulate(
    const std::function<Vec3<double>(int face, const element::FacePoint&)>& function) const {
  Field field;
  for (int face = 0; face < std::ssize(shapes_); ++face) {
    for (const element::FacePoint& point : reference_.quadrature.points) {
      field.push_back(function(face, point));
    }
  }
  return field;
}

Vec3<double> PortFaces::sum_of(const Field& field) const {
  Vec3<double> sum{};
  for (std::size_t i = 0; i < field.size(); ++i) sum = sum + areas_[i] * field[i];
  return sum;
}

double PortFaces::square_of(const Field& field) const {
  double sum = 0;
  for (std::size_t i = 0; i < field.size(); ++i) sum += areas_[i] * dot(field[i], field[i]);
  return sum;
}

PortFaces::Field PortFaces::scaled(double factor, Field field) {
  for (Vec3<double>& value : field) value = factor * value;
  return field;
}

PortFaces::Field PortFaces::uniform(const Vec3<double>& direction, std::optional<int> piece) const {
  const auto is_left_out = [&](const dg::FaceShape& face) {
    return piece && surface_.sheet().piece_of(face.edge(0)) != piece;
  };
  double least = Bounds::infinity;
  double most = -Bounds::infinity;
  for (const dg::FaceShape& face : shapes_) {
    for (int corner = 0; corner < 3 && !is_left_out(face); ++corner) {
      least = std::min(least, dot(direction, face.corner(corner)));
      most = std::max(most, dot(direction, face.corner(corner)));
    }
  }
  if (constexpr double rounding = 1e-6; most - least < rounding * surface_.sheet().bounds().longest_side()) {
    throw InputError(surface_.origin(),
                     R"(the port's "direction" points through one of its pieces. It must lie along each.)");
  }
  return tabulate([&](int face, const element::FacePoint& point) {
    if (is_left_out(shapes_[face])) return Vec3<double>{};
    return 1 / (most - least) * shapes_[face].along(point, direction);
  });
}

Vec3<double> PortFaces::on_affine(const dg::FaceShape& shape, const element::FacePoint& point,
                                  const Vec3<double>& current) {
  const auto [a, b] = shape.edges_at(point);
  return norm(cross(a, b)) / (2 * shape.affine().area()) *
         (inverse(shape.element.deformation(element::on_face(shape.face, point))) * current);
}

FaceField PortFaces::on_affine(const Field& current) const {
  FaceField at_nodes;
  auto value = current.begin();
  for (const dg::FaceShape& shape : shapes_) {
    std::vector<Vec3<double>> at_points;
    at_points.reserve(reference_.quadrature.points.size());
    for (const element::FacePoint& point : reference_.quadrature.points) {
      at_points.push_back(on_affine(shape, point, *value++));
    }
    for (const Vec3<double>& own : reference_.from_quadrature* at_points) at_nodes.push_back(own);
  }
  return at_nodes;
}

}  // namespace curlew::em
