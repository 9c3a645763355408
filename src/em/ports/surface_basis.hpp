// The basis shared by the 2D finite-element problems on a port's faces.
#pragma once

#include <Eigen/Dense>
#include <vector>

#include "dg/space/face_shape.hpp"

namespace curlew::em {

/// A triangle's Lagrange polynomials at one point, with their derivatives along the edges from corner 0.
struct SurfaceBasis {
  SurfaceBasis(int order, const element::FacePoint& point);

  Eigen::VectorXd values;
  Eigen::MatrixX2d slopes;
};

Eigen::Matrix2d metric_of(const std::array<Point, 2>& edges);

/// Computes the mass and stiffness matrices of that basis on a face.
class FaceIntegrator {
 public:
  struct Matrices {
    Eigen::MatrixXd stiffness, mass;
  };

  explicit FaceIntegrator(int order);

  Matrices operator()(const dg::FaceShape& face) const;

 private:
  element::FaceQuadrature rule_;
  std::vector<SurfaceBasis> bases_;
};

}  // namespace curlew::em
