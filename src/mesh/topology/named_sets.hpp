#pragma once

#include "mesh/topology/groups.hpp"

namespace curlew::mesh {

/// For each set, whether it holds any of the named groups. `kind` is as for `Groups::find`.
inline std::vector<bool> sets_named(const std::vector<GroupName>& names, const Groups& groups,
                                    const std::string& kind) {
  std::vector<bool> is_named(groups.set_count());
  for (const GroupName& name : names) {
    for (const GroupSet set : groups.sets_with(groups.find(name, kind))) is_named[set.value()] = true;
  }
  return is_named;
}

}  // namespace curlew::mesh
