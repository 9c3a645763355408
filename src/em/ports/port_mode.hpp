#pragma once

#include <optional>
#include <vector>

#include "em/ports/port_terminals.hpp"

namespace curlew::em {

/// The properties of a port's mode, without its field pattern.
struct PortMode {
  enum class Family { lumped, tem, te, tm };

  Family family;
  double cutoff = 0;                      ///< the transverse wave number, in 1/m
  double next_cutoff = Bounds::infinity;  ///< the same for the second mode
  double shape_factor = 1;  ///< the whole line's impedance over its medium's, or over a lumped piece's
  /// The direction of E, if it has one. It fixes the mode's sign where there are no terminals.
  std::optional<Point> polarization;
};

struct PortPattern {
  PortMode mode;
  /// Surface current patterns, each given at every node of the surface's affine faces.
  /// - A lumped port has one per branch, which carries 1 A.
  /// - A TE or TM mode has one, which is also the shape of E, and whose square integrates to 1.
  /// - A TEM mode has the current h and the shape e of E, whose product integrates to 1. The two would be the
  ///   same but for the mesh's error, which is large at the edge of a strip.
  std::vector<std::vector<Vec3<double>>> currents;
  double square_of_field = 1;  ///< the integral of e²
};

/// Finds the lowest mode of a waveguide, or the current paths through a lumped port, and throws an InputError
/// if there is neither. This rank must have the whole surface. Without `branches`, it returns the single
/// pattern and sign of a run that began in checkpoint format 1. That format stores neither, and its fields
/// and partial DFTs must continue with the same port.
PortPattern find_port_pattern(const PortSettings& settings, const dg::Surface& surface,
                              const std::optional<PortBranches>& branches, const dg::Discretisation& space,
                              bool has_corrected_edges);

}  // namespace curlew::em
