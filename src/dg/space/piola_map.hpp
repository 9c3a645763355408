// The covariant Piola map between a curved element's physical fields and its stored ones; see weights.hpp.
#pragma once

#include "core/eh.hpp"
#include "mesh/topology/medium_factors.hpp"

namespace curlew::dg {

/// The Jacobian J, at one point, of the map from the affine element to the curved one.
struct PiolaMap {
  Tensor gradient;

  /// The map on to the true shape beside a thick sheet, for fields and currents that are given or read at a
  /// point. Integrals over the mesh leave it out, since the medium's factors hold it.
  PiolaMap thickened(const mesh::MediumFactors& factors) const {
    return {convert<double>(factors.thickening().electric) * gradient};
  }
  /// The map on to the true width of a thick sheet with this normal, over which its current spreads.
  PiolaMap widened(const mesh::MediumFactors& factors, const Point& normal) const {
    return {convert<double>(factors.thickening().across(normal).magnetic) * gradient};
  }

  Tensor to_stored() const { return transposed(gradient); }
  Tensor from_stored() const { return inverse(to_stored()); }
  /// Pulls a current density, or any flux density, back to the affine element: det(J) J⁻¹ density.
  Vec3<double> density_on_affine(const Vec3<double>& density) const {
    return determinant(gradient) * (inverse(gradient) * density);
  }
  /// Maps a vector area of the affine element to the curved one: det(J) J⁻ᵀ area.
  Point true_area(const Point& area) const { return determinant(gradient) * (from_stored() * area); }

  /// The curved face's metric tensor g in the basis of two affine tangents, divided by √det(g).
  struct FaceMetric {
    double aa, ab, bb;
  };
  FaceMetric face_metric(const Point& a, const Point& b) const {
    const Point bent_a = gradient * a, bent_b = gradient * b;
    const double area = norm(cross(bent_a, bent_b));
    return {dot(bent_a, bent_a) / area, dot(bent_a, bent_b) / area, dot(bent_b, bent_b) / area};
  }

  /// Jᵀ ε⁻¹ J / det(J), which turns D on the affine element into the stored E. With μ⁻¹, it turns B into H.
  Tensor weight(const Tensor& inverse_constant) const {
    return (1 / determinant(gradient)) * (to_stored() * inverse_constant * gradient);
  }
};

}  // namespace curlew::dg
