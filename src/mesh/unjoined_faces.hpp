#pragma once

#include <optional>

#include "mesh/mesh.hpp"

namespace curlew {

/// Outer faces that have more mesh right behind them.
struct UnjoinedFaces {
  std::int64_t count;
  Point position;  ///< of the first, in metres
  GlobalElement inside, behind;
};

/// Finds volumes that touch or overlap but were meshed apart, whether or not their nodes coincide.
std::optional<UnjoinedFaces> find_unjoined_faces(const Mesh& mesh);

}  // namespace curlew
