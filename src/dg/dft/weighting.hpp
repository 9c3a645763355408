#pragma once

#include "core/mat3.hpp"
#include "core/vec3.hpp"

namespace curlew::dg {

/// Takes nodal values on some elements or faces, their owners, to quadrature points, and weights them so that
/// the integral of a product becomes a plain dot product.
///
/// A node holds one vector, whose square is wanted, or two, whose product is. These are the factors.
struct Weighting {
  int nodes, points;        ///< of one owner
  int factors, components;  ///< 1 of 3, or 2 of 2
  const double* to_points;
  const double* roots;  ///< for each point, the square root of its volume or area
  const Tensor* maps;   ///< for each point, from the stored vector to the true one; null if none is curved

  CURLEW_HOST_DEVICE int values_per_owner() const { return nodes * factors * components; }
  /// Of one factor.
  CURLEW_HOST_DEVICE int weighted_per_owner() const { return points * components; }

  /// One factor at a point. `values` is its first value in the point's owner, and the next is `stride` away.
  CURLEW_HOST_DEVICE Vec3<double> at(std::int64_t point, const double* values, std::int64_t stride) const {
    const double* const row = to_points + point % points * nodes;
    Vec3<double> sum{};
    for (int node = 0; node < nodes; ++node, values += stride * factors * components) {
      sum =
          sum + row[node] * Vec3<double>{values[0], values[stride], components > 2 ? values[2 * stride] : 0};
    }
    return roots[point] * (maps != nullptr ? maps[point] * sum : sum);
  }
};

/// Weights one factor of some interleaved columns of values. One item is one column at one point.
struct WeighColumns {
  Weighting weighting;
  int factor, width;
  std::int64_t first_owner;
  const double* values;  ///< [value][column], from the first owner on
  double* weighted;      ///< [point][component][column], likewise

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const std::int64_t point = item / width, column = item % width;
    const std::int64_t value =
        point / weighting.points * weighting.values_per_owner() + std::int64_t{factor} * weighting.components;
    const Vec3<double> own =
        weighting.at(first_owner * weighting.points + point, values + value * width + column, width);
    for (int c = 0; c < weighting.components; ++c) {
      weighted[(point * weighting.components + c) * width + column] = own[c];
    }
  }
};

}  // namespace curlew::dg
