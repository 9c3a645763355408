#pragma once

#include <optional>
#include <vector>

#include "dg/space/surface.hpp"
#include "em/ports/port_settings.hpp"

namespace curlew::em {

/// One current path through a port, between two sets of its edges that lie on metal.
struct PortBranch {
  std::vector<mesh::EdgeKey> positive, negative;

  friend void serialize(auto& archive, PortBranch& own) { archive(own.positive, own.negative); }
};

/// A port's branches are in parallel. A hollow guide has none, nor has a lumped port that joins no two
/// conductors.
using PortBranches = std::vector<PortBranch>;

/// Finds the branches of each port. Polarities are decided jointly, from whole conductors, so that a direct
/// current that enters at one port's positive terminal leaves at another's. Whether a medium conducts is
/// judged at `hertz`. All ranks must call it.
std::vector<PortBranches> find_port_branches(const std::vector<PortSettings>& ports,
                                             const std::vector<dg::Surface>& surfaces,
                                             const dg::Discretisation& space, double hertz);

}  // namespace curlew::em
