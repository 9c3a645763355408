#pragma once

#include <functional>

#include "mesh/mesh_part.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

/// Calls `load` on the root alone, partitions its mesh unless that has been done, and gives each rank its
/// part.
MeshPart distribute_mesh(const std::function<Mesh()>& load, const Communicator& ranks);

}  // namespace curlew
