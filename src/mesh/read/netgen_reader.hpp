#pragma once

#include "mesh/read/scanner.hpp"
#include "mesh/topology/mesh_builder.hpp"

namespace curlew::mesh {

/// Netgen's neutral format has no signature, so this tests whether a file starts as one does: with a count,
/// that many points, and another count.
bool starts_like_netgen(std::string_view head);

/// Reads a Netgen neutral file. Subdomains become regions, and boundary conditions become surfaces.
void read_netgen(Scanner& scanner, MeshBuilder& builder);

}  // namespace curlew::mesh
