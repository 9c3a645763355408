#pragma once

#include <functional>

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

/// Curves an affine mesh by a smooth map, with geometry of the given order. The map must be invertible.
Mesh bent(Mesh mesh, int order, const std::function<Point(const Point&)>& map);

}  // namespace curlew::mesh
