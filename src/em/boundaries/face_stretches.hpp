#pragma once

#include <array>
#include <cmath>

#include "dg/space/piola_map.hpp"

namespace curlew::em {

/// The principal directions on an affine face, and the factors by which the curved map scales their loss.
struct PrincipalStretches {
  std::array<Point, 2> tangents;
  std::array<double, 2> factors;
};

inline PrincipalStretches stretches_of(const Tensor& deformation, const Point& a, const Point& b) {
  const auto [aa, ab, bb] = dg::PiolaMap{deformation}.face_metric(a, b);
  const double angle = std::atan2(2 * ab, aa - bb) / 2;
  const double spread = std::hypot(ab, (aa - bb) / 2);
  return {{std::cos(angle) * a + std::sin(angle) * b, std::cos(angle) * b - std::sin(angle) * a},
          {(aa + bb) / 2 + spread, (aa + bb) / 2 - spread}};
}

}  // namespace curlew::em
