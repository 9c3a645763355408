#pragma once

#include <Eigen/Core>

#include "core/mat3.hpp"

namespace curlew::dg {

inline Eigen::Matrix3d matrix_of(const Tensor& tensor) {
  const auto& [x, y, z] = tensor;
  return Eigen::Matrix3d{{x.x, x.y, x.z}, {y.x, y.y, y.z}, {z.x, z.y, z.z}};
}

/// Takes the upper triangle, so that rounding leaves no asymmetry.
inline Tensor tensor_of(const Eigen::Matrix3d& m) {
  return {{m(0, 0), m(0, 1), m(0, 2)}, {m(0, 1), m(1, 1), m(1, 2)}, {m(0, 2), m(1, 2), m(2, 2)}};
}

}  // namespace curlew::dg
