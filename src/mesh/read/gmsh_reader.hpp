#pragma once

#include "mesh/read/scanner.hpp"
#include "mesh/topology/mesh_builder.hpp"

namespace curlew::mesh {

/// Reads MSH 2.2 or 4.1, as text or binary. Physical volumes become regions, and physical surfaces surfaces.
void read_gmsh(Scanner& scanner, MeshBuilder& builder, Log& log);

}  // namespace curlew::mesh
