#pragma once

#include <vector>

#include "core/tetrahedron.hpp"

namespace curlew::element {

/// A symmetric quadrature rule for the mean over a tetrahedron, exact to degree 2 `order`. Its weights are
/// positive and its points are interior. It is empty beyond the highest order.
struct Quadrature {
  explicit Quadrature(int order);

  std::vector<Barycentric> points;
  std::vector<double> weights;
};

}  // namespace curlew::element
