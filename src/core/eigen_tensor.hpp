#pragma once

#include <Eigen/Core>

#include "core/mat3.hpp"

namespace curlew {

inline Eigen::Matrix3d matrix_of(const Tensor& tensor) {
  const auto& [x, y, z] = tensor;
  return Eigen::Matrix3d{{x.x, x.y, x.z}, {y.x, y.y, y.z}, {z.x, z.y, z.z}};
}

inline Tensor tensor_of(const Eigen::Matrix3d& m) {
  return {{m(0, 0), m(0, 1), m(0, 2)}, {m(1, 0), m(1, 1), m(1, 2)}, {m(2, 0), m(2, 1), m(2, 2)}};
}

inline Eigen::Vector3d vector_of(const Point& point) { return {point.x, point.y, point.z}; }

}  // namespace curlew
