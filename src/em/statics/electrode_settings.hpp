#pragma once

#include <vector>

#include "core/group_name.hpp"

namespace curlew::em {

/// Metal that an ideal supply holds at a potential.
struct ElectrodeSettings {
  std::vector<GroupName> surfaces;
  double volts;
  Origin origin;
};

/// The name of their results.
inline constexpr const char* electrodes_name = "electrodes";

}  // namespace curlew::em
