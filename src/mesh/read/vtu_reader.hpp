#pragma once

#include <string_view>

#include "mesh/topology/mesh_builder.hpp"

namespace curlew::mesh {

/// Reads a VTK unstructured grid. One array of cell data numbers the regions of its tetrahedra and the
/// surfaces of its triangles. Elements are numbered from 0, as ParaView shows them.
void read_vtu(std::string_view content, MeshBuilder& builder, Log& log);

}  // namespace curlew::mesh
