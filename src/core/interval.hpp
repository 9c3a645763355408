#pragma once

#include <cmath>
#include <limits>

#include "core/host_device.hpp"

namespace curlew {

/// A closed interval for interval arithmetic. Either end may be infinite. The ends are rounded to nearest,
/// not outward, like the values that they bound.
struct Interval {
  double low, high;

  CURLEW_HOST_DEVICE static Interval whole_line() {
    return {-std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
  }
  CURLEW_HOST_DEVICE static Interval between(double a, double b) {
    return {std::fmin(a, b), std::fmax(a, b)};
  }

  CURLEW_HOST_DEVICE bool is_point() const { return !(low < high); }
  CURLEW_HOST_DEVICE bool contains(double value) const { return low <= value && value <= high; }
  CURLEW_HOST_DEVICE double width() const { return is_point() ? 0 : high - low; }
  /// The largest absolute value.
  CURLEW_HOST_DEVICE double magnitude() const { return std::fmax(-low, high); }
  /// The smallest absolute value.
  CURLEW_HOST_DEVICE double mignitude() const { return std::fmax(0.0, std::fmax(low, -high)); }
};

/// An interval of NaN counts as empty.
CURLEW_HOST_DEVICE Interval hull(const Interval& a, const Interval& b) {
  return {std::fmin(a.low, b.low), std::fmax(a.high, b.high)};
}

/// An infinite end stands for a large number, so zero times it is zero.
CURLEW_HOST_DEVICE double product_of_ends(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

CURLEW_HOST_DEVICE Interval operator*(const Interval& a, const Interval& b) {
  return hull(Interval::between(product_of_ends(a.low, b.low), product_of_ends(a.low, b.high)),
              Interval::between(product_of_ends(a.high, b.low), product_of_ends(a.high, b.high)));
}

}  // namespace curlew
