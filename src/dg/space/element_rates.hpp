// Per-element estimates for the CFL limit, in the solver's units.
#pragma once

#include "dg/space/discretisation.hpp"

namespace curlew::dg {

/// The wave speed divided by the element's inradius.
inline double crossing_rate(const mesh::PartElement& element, const Discretisation& space) {
  return space.media.speed(element) * space.scales.metres() / inradius_of(element.corners);
}

/// An empirical upper estimate of the spectral radius of an affine mesh, from its largest crossing rate.
inline double radius_bound(double crossing_rate, int order) {
  constexpr double measured_factor = 0.39;
  return measured_factor * (order + 3) * (order + 3) * crossing_rate;
}

}  // namespace curlew::dg
