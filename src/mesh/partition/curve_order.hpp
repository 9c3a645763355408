#pragma once

#include <vector>

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// The elements in the order of a Hilbert curve through their centres. Neighbours are then mostly close
/// in memory, so that the gather across faces hits the cache.
std::vector<GlobalElement> curve_order(const Mesh& mesh);

}  // namespace curlew::mesh
