#pragma once

#include <vector>

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// Renumbers the parts, so that as few faces as it can find lie between nodes. `nodes` has each rank's node.
std::vector<int> mapped_to_nodes(std::vector<int> owners, const Mesh& mesh, const std::vector<int>& nodes);

}  // namespace curlew::mesh
