#pragma once

#include <functional>

#include "mesh/mesh.hpp"

namespace curlew {

/// The image of a straight mesh under a smooth map, with geometry of the given order. The map must not fold
/// it.
Mesh bent(Mesh mesh, int order, const std::function<Point(const Point&)>& map);

}  // namespace curlew
