#pragma once

#include "mesh/mesh_builder.hpp"
#include "mesh/scanner.hpp"

namespace curlew {

/// Reads a Gambit neutral file. Element groups become regions. Boundary condition sets become surfaces,
/// numbered from 1 in the file's order.
void read_gambit(Scanner& scanner, MeshBuilder& builder, Log& log);

}  // namespace curlew
