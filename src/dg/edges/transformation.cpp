#include "dg/edges/transformation.hpp"

#include <Eigen/Eigenvalues>

#include "dg/edges/eigen_tensor.hpp"

namespace curlew::dg {

Tensor factor_for(const Tensor& metric, double power) {
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> principal(matrix_of(metric));
  const Eigen::Array3d squares = principal.eigenvalues();
  const Eigen::Vector3d roots = (std::sqrt(squares.prod()) / squares).pow(power / 2);
  return tensor_of(principal.eigenvectors() * roots.asDiagonal() * principal.eigenvectors().transpose());
}

Tensor factor_across(const Point& axis, const Tensor& factor) {
  if (factor == Tensor::identity()) return factor;
  const Eigen::Matrix3d whole = matrix_of(factor * factor), metric = whole.determinant() * whole.inverse();
  const Eigen::Vector3d unit(axis.x, axis.y, axis.z);
  const Eigen::Matrix3d along = unit * unit.transpose(), across = Eigen::Matrix3d::Identity() - along;
  return factor_for(tensor_of(across * metric * across + along));
}

}  // namespace curlew::dg
