#pragma once

#include <optional>
#include <vector>

#include "maxwell/surface.hpp"

#include "maxwell/port_settings.hpp"

namespace curlew {

/// One way for a port's current, between some of its edges that lie on metal.
struct PortBranch {
  std::vector<EdgeKey> positive, negative;

  void visit(auto& archive) { archive(positive, negative); }
};

/// A port's branches are in parallel. A hollow guide has none, nor has a lumped port that joins no two
/// conductors.
using PortBranches = std::vector<PortBranch>;

/// Those of each port. Their polarity is decided for all together, and from the whole of each conductor, so
/// that a direct current that enters at one port's positive terminal leaves at another's. `hertz` is where to
/// judge whether a medium conducts. All ranks must call it.
std::vector<PortBranches> find_port_branches(const std::vector<PortSettings>& ports,
                                             const std::vector<Surface>& surfaces,
                                             const Discretisation& space, double hertz);

}  // namespace curlew
