#pragma once

#include "mesh/read/mesh_settings.hpp"
#include "mesh/topology/mesh_builder.hpp"

namespace curlew::mesh {

/// Cuts each cell into six tetrahedra around its diagonal. The region is "box" (1), and the surfaces are
/// "xmin" (1), "xmax" (2), and so on to "zmax" (6).
void add_box(const Box& box, MeshBuilder& builder);

}  // namespace curlew::mesh
