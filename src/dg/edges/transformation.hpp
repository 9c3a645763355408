// Transformation optics: where a map with the Jacobian J takes the mesh to the true shape, the true fields
// are those in the mesh with ε and μ multiplied by det J (Jᵀ J)⁻¹.
#pragma once

#include "core/mat3.hpp"

namespace curlew::dg {

/// The symmetric factor R that makes R ε R of ε, raised to a power, for a map with the metric Jᵀ J.
Tensor factor_for(const Tensor& metric, double power = 1);

/// The factor of a line whose cross-section is mapped as this factor maps the plane across `axis`.
Tensor factor_across(const Point& axis, const Tensor& factor);

}  // namespace curlew::dg
