#pragma once

#include "mesh/read/scanner.hpp"
#include "mesh/topology/mesh_builder.hpp"

namespace curlew::mesh {

/// Reads a Gambit neutral file. Element groups become regions. Boundary condition sets become surfaces,
/// numbered from 1 in the file's order.
void read_gambit(Scanner& scanner, MeshBuilder& builder, Log& log);

}  // namespace curlew::mesh
