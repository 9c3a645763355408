#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/group_name.hpp"
#include "core/vec3.hpp"
#include "em/terminations/lumped_circuit.hpp"

namespace curlew::em {

/// The wave that lights a periodic cell, from the medium of the first Floquet port. The angles are in
/// radians.
struct Incidence {
  double theta = 0, phi = 0;
  double highest_hertz = 0;  ///< up to which a port lists the orders that travel
};

/// A port, or a lumped part, which is a lumped port that has a circuit for its load and no number.
struct PortSettings {
  enum class Kind { lumped, waveguide, floquet } kind;
  std::vector<GroupName> surfaces;        ///< a lumped port's pieces are in parallel
  double resistance = 0;                  ///< of a lumped port, in ohms
  std::optional<Vec3<double>> direction;  ///< of E
  double reference_offset = 0;            ///< the reference plane's shift into the mesh, in metres
  std::optional<int> modes = 1;           ///< that S lists. Without it, the incidence decides.
  std::optional<LumpedCircuit> circuit;
  bool is_beam_pipe = false;  ///< which only takes a cavity's power, and is meant to be below its cutoff

  bool is_lumped() const { return kind == Kind::lumped; }
  /// How many modes a drive launches one by one. A Floquet port's higher orders come in pairs.
  int plain_modes() const { return kind == Kind::floquet ? std::min(modes.value_or(2), 2) : modes.value(); }
  const Origin& origin() const { return surfaces.front().origin; }
};

/// All that a case says of its ports.
struct PortCase {
  std::vector<PortSettings> ports;         ///< which are numbered
  std::vector<PortSettings> lumped_parts;  ///< which are not
  Incidence incidence;

  std::vector<PortSettings> ports_and_parts() const {
    std::vector<PortSettings> both = ports;
    both.insert(both.end(), lumped_parts.begin(), lumped_parts.end());
    return both;
  }
};

/// One mode of one port. Both count from 0.
struct PortMode {
  int port, mode = 0;
};

}  // namespace curlew::em
