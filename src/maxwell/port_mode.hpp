#pragma once

#include <vector>

#include "maxwell/surface.hpp"

namespace curlew {

/// What travels in a port, apart from its pattern.
struct PortMode {
  enum class Family { lumped, tem, te, tm };

  Family family;
  double cutoff = 0;                      ///< the wave number across the guide, in 1/m
  double next_cutoff = Bounds::infinity;  ///< that of the second mode
  double shape_factor = 1;                ///< the impedance of a TEM line over that of its medium
};

struct PortPattern {
  PortMode mode;
  /// The current on each node of each of the surface's faces, on the twins. In a waveguide it is also the
  /// shape of E, and its square integrates to 1. In a lumped port it is that of 1 A.
  std::vector<Vec3<double>> current;
};

/// The lowest mode of a waveguide, or the way through a lumped port. This rank must have the whole surface.
/// Throws an InputError if the surface has neither.
PortPattern find_port_pattern(const PortSettings& settings, const Surface& surface,
                              const Discretisation& space);

}  // namespace curlew
