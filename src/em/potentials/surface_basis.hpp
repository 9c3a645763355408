// The basis shared by the 2D finite-element problems on a port's faces.
#pragma once

#include <Eigen/Dense>
#include <vector>

#include "dg/space/face_shape.hpp"
#include "element/lattice.hpp"

namespace curlew::em {

/// A triangle's Lagrange polynomials at one point, with their derivatives along the edges from corner 0.
struct SurfaceBasis {
  SurfaceBasis(int order, const element::FacePoint& point)
      : values(element::nodes_per_face(order)), slopes(element::nodes_per_face(order), 2) {
    // The triangle's polynomials are the first of a tetrahedron's, restricted to its face 3.
    element::Lattice::of_order(order).for_each_polynomial(
        element::on_face(3, point), [&](std::size_t node, double value, const Vec3<double>& along_edges) {
          const auto row = static_cast<Eigen::Index>(node);
          if (row >= values.size()) return;
          values[row] = value;
          slopes.row(row) << along_edges.x, along_edges.y;
        });
  }

  Eigen::VectorXd values;
  Eigen::MatrixX2d slopes;
};

inline Eigen::Matrix2d metric_of(const std::array<Point, 2>& edges) {
  return Eigen::Matrix2d{{dot(edges[0], edges[0]), dot(edges[0], edges[1])},
                         {dot(edges[0], edges[1]), dot(edges[1], edges[1])}};
}

/// Computes the mass and stiffness matrices of that basis on a face.
class FaceIntegrator {
 public:
  struct Matrices {
    Eigen::MatrixXd stiffness, mass;
  };

  explicit FaceIntegrator(int order) : rule_(order + 1) {
    bases_.reserve(rule_.points.size());
    for (const element::FacePoint& point : rule_.points) bases_.emplace_back(order, point);
  }

  Matrices operator()(const dg::FaceShape& face) const {
    const Eigen::Index nodes = bases_.front().values.size();
    Matrices sums{Eigen::MatrixXd::Zero(nodes, nodes), Eigen::MatrixXd::Zero(nodes, nodes)};
    for (std::size_t point = 0; point < bases_.size(); ++point) {
      const SurfaceBasis& basis = bases_[point];
      const Eigen::Matrix2d metric = metric_of(face.edges_at(rule_.points[point]));
      const double share = rule_.weights[point] * std::sqrt(metric.determinant()) / 2;
      sums.stiffness += basis.slopes * (share * metric.inverse()) * basis.slopes.transpose();
      sums.mass += share * basis.values * basis.values.transpose();
    }
    return sums;
  }

 private:
  element::FaceQuadrature rule_;
  std::vector<SurfaceBasis> bases_;
};

}  // namespace curlew::em
