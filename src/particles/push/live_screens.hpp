#pragma once

#include "particles/beams/beam_moments.hpp"

namespace curlew::particles {

/// Screens that particles in a mesh pass as they move.
struct LiveScreens {
  const double* z;  ///< ascending
  int count;
  double tolerance;           ///< within which a particle has arrived, so that a screen may lie in a wall
  const std::uint8_t* takes;  ///< a flag for each kind of particle
  BeamMoments* sums;

  /// A sub-step is short enough for a straight line.
  CURLEW_OUT_OF_LINE void score(Kinematics<double> from, Kinematics<double> to, double weight, double charge,
                                double mass) const {
    const double way = to.position.z - from.position.z, lead = std::copysign(tolerance, way);
    const double low = std::min(from.position.z, to.position.z) + lead,
                 high = std::max(from.position.z, to.position.z) + lead;
    int first = 0;
    for (int end = count; first < end;) {
      const int middle = (first + end) / 2;
      z[middle] > low ? end = middle : first = middle + 1;
    }
    for (int i = first; i < count && z[i] <= high; ++i) {
      const double share = std::min((z[i] - from.position.z) / way, 1.0);
      sums[i].add(moved(from, share, moved(to, -1.0, from)), weight, charge, mass);
    }
  }
};

}  // namespace curlew::particles
