#pragma once

#include <vector>

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// The elements in the order of a Hilbert curve through their centres. Neighbours are then mostly close
/// in memory, so that the gather across faces hits the cache.
/// A swept mesh has one such curve for each slice across z.
std::vector<GlobalElement> curve_order(const Mesh& mesh);

/// The same for the centres' x and y alone, so that each run of elements reaches from end to end.
std::vector<GlobalElement> column_order(const Mesh& mesh);

}  // namespace curlew::mesh
