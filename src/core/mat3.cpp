#include "core/mat3.hpp"

#include <Eigen/Eigenvalues>

namespace curlew {

Vec3<double> eigenvalues(const Tensor& symmetric) {
  const auto& [x, y, z] = symmetric;
  const Eigen::Matrix3d matrix{{x.x, x.y, x.z}, {y.x, y.y, y.z}, {z.x, z.y, z.z}};
  const Eigen::Vector3d values = matrix.selfadjointView<Eigen::Lower>().eigenvalues();
  return {values[0], values[1], values[2]};
}

}  // namespace curlew
