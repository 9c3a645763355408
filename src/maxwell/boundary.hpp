#pragma once

#include <complex>
#include "core/band.hpp"
#include "core/log.hpp"
#include "mesh/mesh_part.hpp"

namespace curlew {

class Pipeline;
struct Discretisation;

/// A boundary condition, as the answers that the rest of the code needs from it.
struct Boundary {
  std::string type;  ///< its name in a case, for messages

  /// The outside's share of the impedance in the upwind flux; see WallShare. A periodic pair has none.
  std::optional<double> flux_share;
  bool is_conductor = false;   ///< a metal, on which ports may end
  bool is_magnetic = false;    ///< the tangential H is zero on it
  bool is_open = false;        ///< it stands for free space, so it can only be an outer face
  bool is_penetrable = false;  ///< inside the mesh, the tangential E goes on through it
  bool has_memory = false;     ///< its impedance is followed by the scheme's WallLadder

  /// In ohms, for exp(+jωt). It is empty unless the wall turns power into heat.
  std::function<std::complex<double>(double hertz)> surface_impedance;
  /// Adds what it needs beyond the flux, on this rank's faces of all walls that have this same function.
  void (*add_terms)(Pipeline&, const Discretisation&, const std::vector<LocalFace>&) = nullptr;
  /// Warns if it is a poor model over the case's band. It may be empty.
  std::function<void(const Band&, Log&)> advise;

  bool reflects_particles = false;
  bool is_symmetry_plane = false;  ///< the model goes on beyond it as its mirror image

  bool is_periodic() const { return !flux_share; }
  bool is_lossy() const { return surface_impedance != nullptr; }
  /// Whether it reflects all, and so has an exact image.
  bool is_perfect() const { return (is_conductor || is_magnetic) && !is_lossy(); }

  bool operator==(const Boundary& other) const {
    return type == other.type && reflects_particles == other.reflects_particles &&
           is_symmetry_plane == other.is_symmetry_plane &&
           (!is_lossy() || surface_impedance(1) == other.surface_impedance(1));
  }
};

struct BoundarySettings {
  std::vector<GroupName> surfaces;  ///< two, if they are periodic
  Boundary boundary;
  Origin origin;
};

}  // namespace curlew
