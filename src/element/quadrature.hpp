#pragma once

#include <vector>

#include "core/tetrahedron.hpp"

namespace curlew {

/// A symmetric rule for the mean over a tetrahedron, exact for products of two polynomials of `order`.
/// Its weights are positive and its points lie inside. Beyond the highest order it has no points.
struct Quadrature {
  explicit Quadrature(int order);

  std::vector<Barycentric> points;
  std::vector<double> weights;
};

}  // namespace curlew
