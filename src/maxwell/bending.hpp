// Between a curved element's true fields and those that are stored for it; see weights.hpp.
#pragma once

#include "core/eh.hpp"
#include "core/mat3.hpp"

namespace curlew {

/// The bending at one point: the gradient of the map from the straight twin.
struct Bending {
  Tensor gradient;

  Tensor to_stored() const { return transposed(gradient); }
  Tensor from_stored() const { return inverse(to_stored()); }
  /// A current density, or any flux density, as it is on the twin.
  Vec3<double> density_on_twin(const Vec3<double>& density) const {
    return determinant(gradient) * (inverse(gradient) * density);
  }
  /// An area of the twin, along its normal, as it is on the element.
  Point true_area(const Point& area) const { return determinant(gradient) * (from_stored() * area); }

  /// The true face's metric along two tangents of the twin, over the root of its determinant.
  struct FaceMetric {
    double aa, ab, bb;
  };
  FaceMetric face_metric(const Point& a, const Point& b) const {
    const Point bent_a = gradient * a, bent_b = gradient * b;
    const double area = norm(cross(bent_a, bent_b));
    return {dot(bent_a, bent_a) / area, dot(bent_a, bent_b) / area, dot(bent_b, bent_b) / area};
  }

  /// From a flux density on the twin to the stored field, in a medium of this permittivity or permeability.
  Tensor weight(const Tensor& inverse_constant) const {
    return (1 / determinant(gradient)) * (to_stored() * inverse_constant * gradient);
  }
};

inline EH<double> operator*(const Tensor& matrix, const EH<double>& q) {
  return {matrix * q.E, matrix * q.H};
}

}  // namespace curlew
