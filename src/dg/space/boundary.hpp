#pragma once

#include <complex>

#include "core/band.hpp"
#include "core/log.hpp"
#include "mesh/partition/mesh_part.hpp"

namespace curlew::dg {

class Solver;
class SheetRims;

/// The impedances of a metal sheet whose sides are coupled: for equal currents on both, and for opposite
/// ones. Each is a side's E over its current, in ohms.
struct SheetImpedance {
  std::complex<double> even, odd;
};

/// A face's place at the rim of a sheet, where the current is more singular than its polynomials.
struct RimFace {
  double height;  ///< of the face over the rim, in metres
  int order;
  double gap = INFINITY;  ///< to the next rim in the sheet's plane

  /// The loss goes as 1 / x at a distance x from the rim, and the polynomials have that which ends at
  /// `resolved`. This is fitted to microstrips at orders 2 to 4.
  double logarithm() const { return std::log(order + 1) + 4.3; }
  double resolved() const { return height * std::exp(-logarithm()); }
  /// The face's share of the logarithm. It tapers away from the rim, and beyond the gap's width the loss
  /// falls as 1 / x², as it does beside a slot.
  double own_logarithm() const {
    return logarithm() - (std::isinf(gap) ? 1 : (1 + gap / height) * std::log1p(height / gap));
  }
};

/// A boundary condition, described by its properties so that no other code depends on its type.
struct Boundary {
  std::string type;  ///< its name in a case, for messages

  /// The exterior's share of the impedance in the upwind flux; see WallShare. A periodic pair has none.
  std::optional<double> flux_share;
  bool is_conductor = false;   ///< a metal, on which ports may end
  bool is_magnetic = false;    ///< the tangential H is zero on it
  bool is_open = false;        ///< it stands for free space, so it can only be an outer face
  bool is_beam_pipe = false;   ///< the pipe that ends in it goes on for ever, and a bunch may pass
  bool is_penetrable = false;  ///< tangential E is continuous across it inside the mesh
  bool has_memory = false;     ///< its impedance is modelled by the scheme's WallLadder

  /// The surface impedance in ohms, for exp(+jωt). It is empty unless the wall dissipates power.
  std::function<std::complex<double>(double hertz)> surface_impedance;
  /// For metal that the field reaches through. With a `rim`, it is for currents along that, and holds the
  /// loss that the face cannot resolve. The sheet's outer faces have `surface_impedance`.
  std::function<SheetImpedance(double hertz, const std::optional<RimFace>& rim)> sheet_impedance;
  double thickness = 0;       ///< of that metal, in metres
  double diffusion_rate = 0;  ///< of the field through that metal, in 1/s
  /// Adds the wall's terms beyond the flux. It gets this rank's faces of all walls that share this function.
  void (*add_terms)(Solver&, const std::vector<mesh::LocalFace>&, const SheetRims&) = nullptr;
  /// Completes a wall that depends on the case's band, once that is known. It may be empty.
  std::function<void(Boundary&, const std::optional<Band>&)> fit_to_band;
  /// Warns if the wall is a poor model over the case's band. It may be empty.
  std::function<void(const Band&, Log&)> advise;

  double phase = 0;  ///< of a periodic pair, by which the other surface lags behind this one
  bool reflects_particles = false;
  bool is_symmetry_plane = false;  ///< the model goes on beyond it as its mirror image

  bool is_periodic() const { return !flux_share; }
  bool is_lossy() const { return surface_impedance != nullptr; }
  /// Whether both sides of each of its faces must be on one rank.
  bool joins_its_sides() const { return is_penetrable || sheet_impedance != nullptr; }
  /// Whether the wall is lossless and fully reflecting, so that image theory is exact.
  bool is_perfect() const { return (is_conductor || is_magnetic) && !is_lossy(); }

  bool operator==(const Boundary& other) const {
    return type == other.type && std::abs(phase) == std::abs(other.phase) &&
           reflects_particles == other.reflects_particles && is_symmetry_plane == other.is_symmetry_plane &&
           (!is_lossy() || surface_impedance(1) == other.surface_impedance(1));
  }
};

struct BoundarySettings {
  std::vector<GroupName> surfaces;  ///< two, if they are periodic
  Boundary boundary;
  Origin origin;
};

}  // namespace curlew::dg
