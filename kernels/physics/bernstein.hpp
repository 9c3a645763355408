// Polynomials on a tetrahedron in the Bernstein basis: products of barycentric coordinates. Unlike monomials
// they are well conditioned in single precision, and unlike nodal polynomials each costs one multiplication.
#pragma once

#include <type_traits>

#include "core/mat3.hpp"
#include "physics/out_of_line.hpp"

namespace curlew::kernels {

/// Calls `visit(index, value)` for each unscaled Bernstein polynomial, in the order of `multi_indices`.
template <int order, class T>
CURLEW_HOST_DEVICE void for_each_product(const Vec3<T>& place, const auto& visit) {
  T powers[4][order + 1] = {{1}, {1}, {1}, {1}};
  CURLEW_UNROLL_ON_GPU
  for (int i = 0; i < order; ++i) {
    powers[0][i + 1] = powers[0][i] * (1 - place.x - place.y - place.z);
    powers[1][i + 1] = powers[1][i] * place.x;
    powers[2][i + 1] = powers[2][i] * place.y;
    powers[3][i + 1] = powers[3][i] * place.z;
  }
  int number = 0;
  CURLEW_UNROLL_ON_GPU
  for (int t = 0; t <= order; ++t) {
    CURLEW_UNROLL_ON_GPU
    for (int s = 0; s <= order; ++s) {
      CURLEW_UNROLL_ON_GPU
      for (int r = 0; r <= order; ++r) {
        if (r + s + t > order) break;
        visit(number++, powers[0][order - r - s - t] * powers[1][r] * (powers[2][s] * powers[3][t]));
      }
    }
  }
}

/// Calls `work` with the order, from 1 to 8, as a compile-time constant.
template <int candidate = 1>
CURLEW_HOST_DEVICE void with_order(int order, const auto& work) {
  if (order == candidate) return work(std::integral_constant<int, candidate>());
  if constexpr (candidate < 8) with_order<candidate + 1>(order, work);
}

/// One coefficient of four vector fields: E and B at two times, or an element's tangents and position.
template <class T>
struct alignas(16) FourVectors {
  Vec3<T> at[4];
};

template <class T>
CURLEW_OUT_OF_LINE FourVectors<T> sum_series(int order, const FourVectors<T>* coefficients, Vec3<T> place) {
  FourVectors<T> sum{};
  with_order(order, [&](auto fixed) {
    for_each_product<decltype(fixed)::value>(place, [&](int number, T product) {
      const FourVectors<T> own = coefficients[number];
      CURLEW_UNROLL
      for (int i = 0; i < 4; ++i) sum.at[i] = sum.at[i] + product * own.at[i];
    });
  });
  return sum;
}

/// An element's geometric map at one point.
template <class T>
struct LocalFrame {
  Mat3<T> gradients;  ///< of r, s and t
  Vec3<T> offset;     ///< from corner 0

  /// Builds the frame from the tangents along r, s and t, and the offset.
  CURLEW_HOST_DEVICE static LocalFrame of(const FourVectors<T>& shape) {
    return {inverse(transposed(Mat3<T>{shape.at[0], shape.at[1], shape.at[2]})), shape.at[3]};
  }
};

}  // namespace curlew::kernels
