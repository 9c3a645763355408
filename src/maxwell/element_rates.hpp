// How quickly a single element's fields can change, in the solver's units.
#pragma once

#include "maxwell/discretisation.hpp"

namespace curlew {

/// How often a wave crosses the element's inradius.
inline double crossing_rate(const PartElement& element, const Discretisation& space) {
  return space.media.material(element.regions).speed() * space.scales.metres() / inradius_of(element.corners);
}

/// On the high side of the spectral radius, for any straight mesh whose quickest element has this rate.
inline double radius_bound(double crossing_rate, int order) {
  constexpr double measured_factor = 0.39;
  return measured_factor * (order + 3) * (order + 3) * crossing_rate;
}

}  // namespace curlew
