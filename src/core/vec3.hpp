#pragma once

#include <cmath>

#include "core/host_device.hpp"

namespace curlew {

template <class T>
struct Vec3 {
  T x, y, z;

  CURLEW_HOST_DEVICE constexpr T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  CURLEW_HOST_DEVICE constexpr const T& operator[](int axis) const {
    return axis == 0 ? x : axis == 1 ? y : z;
  }
  bool operator==(const Vec3&) const = default;
};

using Point = Vec3<double>;

template <class T>
CURLEW_HOST_DEVICE constexpr Vec3<T> operator+(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class T>
CURLEW_HOST_DEVICE constexpr Vec3<T> operator-(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class T>
CURLEW_HOST_DEVICE constexpr Vec3<T> operator-(const Vec3<T>& a) {
  return {-a.x, -a.y, -a.z};
}

template <class T>
CURLEW_HOST_DEVICE constexpr Vec3<T> operator*(T factor, const Vec3<T>& a) {
  return {factor * a.x, factor * a.y, factor * a.z};
}

template <class T>
CURLEW_HOST_DEVICE constexpr T dot(const Vec3<T>& a, const Vec3<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
CURLEW_HOST_DEVICE constexpr Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
CURLEW_HOST_DEVICE T norm(const Vec3<T>& a) {
  return std::sqrt(dot(a, a));
}

/// Some unit vector that is normal to the unit vector `a`.
template <class T>
CURLEW_HOST_DEVICE Vec3<T> unit_across(const Vec3<T>& a) {
  const Vec3<T> across = cross(a, std::abs(a.x) < T{0.6} ? Vec3<T>{1, 0, 0} : Vec3<T>{0, 1, 0});
  return 1 / norm(across) * across;
}

template <class To, class From>
CURLEW_HOST_DEVICE constexpr Vec3<To> convert(const Vec3<From>& a) {
  return {static_cast<To>(a.x), static_cast<To>(a.y), static_cast<To>(a.z)};
}

}  // namespace curlew
