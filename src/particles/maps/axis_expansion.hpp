#pragma once

#include "particles/maps/map_grid.hpp"

namespace curlew::particles {

/// The fields around an axis of symmetry, over r and z, from the paraxial series of Maxwell's equations.
struct AxisExpansion {
  /// `axis` has the component along z against z, in SI. The wave number is 0 for a static field.
  AxisExpansion(const MapGrid& axis, double wave_number, std::optional<double> wanted_radius);

  static constexpr int least_nodes = 4;

  double radius;     ///< beyond which both grids have a gap
  MapGrid own;       ///< the same field as on the axis
  MapGrid circling;  ///< the amplitude of c Bφ around an E, or of -Eφ / c around a B. It leads by a quarter
                     ///< period.
};

}  // namespace curlew::particles
