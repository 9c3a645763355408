#pragma once

#include <optional>
#include <vector>

#include "core/group_name.hpp"
#include "core/vec3.hpp"

namespace curlew::em {

struct PortSettings {
  std::vector<GroupName> surfaces;        ///< a lumped port's pieces are in parallel
  std::optional<double> resistance;       ///< in ohms; a waveguide port has none
  std::optional<Vec3<double>> direction;  ///< of E
  double reference_offset;                ///< the reference plane's shift into the mesh, in metres
};

}  // namespace curlew::em
