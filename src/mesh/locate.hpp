#pragma once

#include <optional>

#include "mesh/mesh_part.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

struct PointInElement {
  LocalElement element;
  Barycentric weights;
};

/// Finds a point, in metres, on the one rank that owns it. On a face, edge or vertex, the element with
/// the lowest global number wins. If no element holds it, all ranks throw an error that cites `origin`.
std::optional<PointInElement> locate(const Point& point, const Origin& origin, const MeshPart& part,
                                     const Communicator& ranks);

}  // namespace curlew
