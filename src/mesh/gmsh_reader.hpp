#pragma once

#include "mesh/mesh_builder.hpp"
#include "mesh/scanner.hpp"

namespace curlew {

/// Reads MSH 2.2 or 4.1, as text or binary. Physical volumes become regions, and physical surfaces surfaces.
void read_gmsh(Scanner& scanner, MeshBuilder& builder, Log& log);

}  // namespace curlew
