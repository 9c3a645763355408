#pragma once

#include <vector>

#include "mesh/mesh.hpp"

namespace curlew {

/// Each element's rank, so that the ranks have equal shares and few faces in common. A rank may get nothing.
std::vector<int> partition(const Mesh& mesh, int ranks);

}  // namespace curlew
