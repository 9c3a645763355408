// Charge-conserving current deposition.
#pragma once

#include "physics/atomic.hpp"
#include "physics/bernstein.hpp"

namespace curlew::particles {

/// Adds `charge` times the line integral of each Bernstein product along a straight move, in reference
/// coordinates. Gauss-Legendre quadrature is exact for it, so the weak continuity equation holds.
template <class T>
CURLEW_OUT_OF_LINE void deposit(int order, kernels::SummedVector<T>* moments, Vec3<T> middle, Vec3<T> move,
                                T charge) {
  kernels::with_order(order, [&](auto fixed) {
    constexpr int degree = decltype(fixed)::value;
    constexpr int points = degree / 2 + 1;
    constexpr int terms = (degree + 1) * (degree + 2) * (degree + 3) / 6;
    // The rules are on [-1/2, 1/2].
    constexpr double nodes[5][5] = {
        {0},
        {-0.28867513459481288, 0.28867513459481288},
        {-0.38729833462074169, 0, 0.38729833462074169},
        {-0.43056815579702629, -0.16999052179242813, 0.16999052179242813, 0.43056815579702629},
        {-0.45308992296933200, -0.26923465505284155, 0, 0.26923465505284155, 0.45308992296933200}};
    constexpr double weights[5][5] = {
        {1},
        {0.5, 0.5},
        {5.0 / 18, 4.0 / 9, 5.0 / 18},
        {0.17392742256872693, 0.32607257743127307, 0.32607257743127307, 0.17392742256872693},
        {0.11846344252809454, 0.23931433524968323, 64.0 / 225, 0.23931433524968323, 0.11846344252809454}};
    // A GPU's registers do not hold the sums of the highest orders.
    constexpr bool sums_first = terms < 60;
    T means[sums_first ? terms : 1] = {};
    CURLEW_UNROLL_ON_GPU
    for (int point = 0; point < points; ++point) {
      const auto weight = static_cast<T>(weights[points - 1][point]);
      kernels::for_each_product<degree>(middle + static_cast<T>(nodes[points - 1][point]) * move,
                                        [&](int number, T product) {
                                          T& mean = means[sums_first ? number : 0];
                                          mean = (sums_first ? mean : 0) + weight * product;
                                          if (!sums_first || point + 1 == points) {
                                            kernels::atomic_add(moments[number], mean * (charge * move));
                                          }
                                        });
    }
  });
}

}  // namespace curlew::particles
