#include "mesh/topology/medium_factors.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "core/eigen_tensor.hpp"

namespace curlew::mesh {
namespace {

/// The fourth root of det J (Jᵀ J)⁻¹.
Tensor root_of_factor(const Tensor& jacobian) {
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> principal(matrix_of(transposed(jacobian) * jacobian));
  const Eigen::Vector3d roots = (determinant(jacobian) / principal.eigenvalues().array()).pow(0.25);
  return tensor_of(principal.eigenvectors() * roots.asDiagonal() * principal.eigenvectors().transpose());
}

}  // namespace

Thickening Thickening::across(const Point& axis) const {
  if (is_none()) return *this;
  const Eigen::Matrix3d along = vector_of(axis) * vector_of(axis).transpose(),
                        plane = Eigen::Matrix3d::Identity() - along;
  const auto in_plane = [&](const Mat3<float>& jacobian) {
    return convert<float>(tensor_of(plane * matrix_of(convert<double>(jacobian)) * plane + along));
  };
  return {in_plane(electric), in_plane(magnetic)};
}

double MediumFactors::speed_up() const {
  if (are_one()) return 1;
  const double least = std::min(eigenvalues(electric()).x, eigenvalues(magnetic()).x);
  return 1 / (least * least);
}

double MediumFactors::withheld() const {
  if (least_ == 0) return 0;
  MediumFactors whole = *this;
  whole.limit_to(0);
  return 1 / speed_up() - 1 / whole.speed_up();
}

Tensor MediumFactors::joined(const Mat3<float>& of_edges, const Mat3<float>& jacobian) const {
  Tensor factor = convert<double>(of_edges);
  if (least_ > 0 && eigenvalues(factor).x < least_) {
    const double share = (1 - least_) / (1 - eigenvalues(factor).x);
    factor = tensor_of(share * matrix_of(factor) + (1 - share) * Eigen::Matrix3d::Identity());
  }
  if (jacobian == Mat3<float>::identity()) return factor;
  const Tensor root = root_of_factor(convert<double>(jacobian));
  return root * factor * root;
}

}  // namespace curlew::mesh
