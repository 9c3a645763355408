#pragma once

#include <functional>

#include "mesh/mesh_part.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

/// Calls `load` on the root only, partitions the mesh if it has no owners yet, and sends each rank its part.
MeshPart distribute_mesh(const std::function<Mesh()>& load, const Communicator& ranks);

}  // namespace curlew
