#pragma once

#include "mesh/topology/mesh.hpp"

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

/// Calls `visit(face, beyond)` for each face on the surfaces.
void for_each_face_on(const std::vector<GroupName>& surfaces, const Mesh& mesh, const auto& visit) {
  const std::vector<bool> is_named = sets_named(surfaces, mesh.outline.surfaces, "surface");
  for (int index = 0; index < mesh.size(); ++index) {
    const Tetrahedron& element = mesh.tetrahedra[index];
    for (int face = 0; face < faces_per_element; ++face) {
      if (!is_named[element.surfaces[face].value()]) continue;
      visit(GlobalFace(GlobalElement{index}, face), element.neighbours[face]);
    }
  }
}

}  // namespace curlew::mesh
