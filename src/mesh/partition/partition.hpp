#pragma once

#include <vector>

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// The owner rank of each element, balanced by cost and LTS level, within the mesh's partition constraints. A
/// rank may get no elements.
std::vector<int> partition(const Mesh& mesh, int ranks);

/// Constrains the two elements at each face of a surface to share a rank.
void constrain_across(const GroupName& surface, Mesh& mesh);

/// Constrains all elements with a face on these surfaces, on either side, to share one rank.
void constrain_along(const std::vector<GroupName>& surfaces, Mesh& mesh);

}  // namespace curlew::mesh
