#pragma once

#include <functional>

#include "mesh/partition/mesh_part.hpp"
#include "parallel/communicator.hpp"

namespace curlew::mesh {

/// Calls `load` on the root only, partitions the mesh if it has no owners yet, and sends each rank its part.
MeshPart distribute_mesh(const std::function<Mesh()>& load, const parallel::Communicator& ranks);

}  // namespace curlew::mesh
