#pragma once

#include <vector>

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// The cost of a particle's step over that of a plain element's. On an H200 it is 0.14 one way and 0.23 both
/// ways.
inline constexpr double particle_cost = 0.2;

/// The owner rank of each element, balanced by cost, LTS level and particles, within the mesh's partition
/// constraints. A rank may get no elements.
std::vector<int> partition(const Mesh& mesh, int ranks);

/// Constrains the two elements at each face of a surface to share a rank.
void constrain_across(const GroupName& surface, Mesh& mesh);

/// Constrains all elements with a face on these surfaces, on either side, to share one rank.
void constrain_along(const std::vector<GroupName>& surfaces, Mesh& mesh);

}  // namespace curlew::mesh
