#pragma once

#include "core/mat3.hpp"

namespace curlew {

/// The electromagnetic field at one point, or anything of that shape: a jump, a flux, a rate of change.
template <class T>
struct EH {
  Vec3<T> E, H;
};

inline constexpr int field_components = 6;

template <class T>
CURLEW_HOST_DEVICE constexpr EH<T> operator+(const EH<T>& a, const EH<T>& b) {
  return {a.E + b.E, a.H + b.H};
}

template <class T>
CURLEW_HOST_DEVICE constexpr EH<T> operator-(const EH<T>& a, const EH<T>& b) {
  return {a.E - b.E, a.H - b.H};
}

template <class T>
CURLEW_HOST_DEVICE constexpr EH<T> operator*(T factor, const EH<T>& a) {
  return {factor * a.E, factor * a.H};
}

template <class To, class From>
CURLEW_HOST_DEVICE constexpr EH<To> convert(const EH<From>& a) {
  return {convert<To>(a.E), convert<To>(a.H)};
}

inline EH<double> operator*(const Tensor& matrix, const EH<double>& q) {
  return {matrix * q.E, matrix * q.H};
}

}  // namespace curlew
