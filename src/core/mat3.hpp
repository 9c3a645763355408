#pragma once

#include "core/vec3.hpp"

namespace curlew {

/// A 3 × 3 matrix, by its rows.
template <class T>
struct Mat3 {
  Vec3<T> x, y, z;

  CURLEW_HOST_DEVICE static constexpr Mat3 diagonal(T xx, T yy, T zz) {
    return {{xx, 0, 0}, {0, yy, 0}, {0, 0, zz}};
  }
  CURLEW_HOST_DEVICE static constexpr Mat3 identity() { return diagonal(1, 1, 1); }

  bool operator==(const Mat3&) const = default;
};

using Tensor = Mat3<double>;

template <class T>
CURLEW_HOST_DEVICE constexpr Mat3<T> transposed(const Mat3<T>& m) {
  return {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

template <class T>
CURLEW_HOST_DEVICE constexpr Vec3<T> operator*(const Mat3<T>& m, const Vec3<T>& v) {
  return {dot(m.x, v), dot(m.y, v), dot(m.z, v)};
}

template <class T>
CURLEW_HOST_DEVICE constexpr Mat3<T> operator*(const Mat3<T>& a, const Mat3<T>& b) {
  const Mat3<T> columns = transposed(b);
  return {columns * a.x, columns * a.y, columns * a.z};
}

template <class T>
CURLEW_HOST_DEVICE constexpr Mat3<T> operator*(T factor, const Mat3<T>& m) {
  return {factor * m.x, factor * m.y, factor * m.z};
}

template <class T>
CURLEW_HOST_DEVICE constexpr T determinant(const Mat3<T>& m) {
  return dot(m.x, cross(m.y, m.z));
}

template <class T>
CURLEW_HOST_DEVICE constexpr Mat3<T> inverse(const Mat3<T>& m) {
  return (1 / determinant(m)) * transposed(Mat3<T>{cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)});
}

template <class To, class From>
CURLEW_HOST_DEVICE constexpr Mat3<To> convert(const Mat3<From>& m) {
  return {convert<To>(m.x), convert<To>(m.y), convert<To>(m.z)};
}

/// The eigenvalues of a symmetric matrix, in ascending order.
Vec3<double> eigenvalues(const Tensor& symmetric);

}  // namespace curlew
