#pragma once

#include <functional>

#include "mesh/partition/mesh_part.hpp"
#include "parallel/rank_groups.hpp"

namespace curlew::mesh {

/// Calls `load` on the root only, partitions the mesh if it has no owners yet, and sends each rank its part.
/// Each group gets the whole mesh.
MeshPart distribute_mesh(const std::function<Mesh()>& load, const parallel::RankGroups& groups);
inline MeshPart distribute_mesh(const std::function<Mesh()>& load, const parallel::Communicator& ranks) {
  return distribute_mesh(load, parallel::RankGroups(ranks));
}

}  // namespace curlew::mesh
