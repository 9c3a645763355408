#pragma once

#include "mesh/draft/draft_mesh.hpp"

namespace curlew::mesh::model {

/// Mends the flat and the folded elements, which set the time step. It moves vertices and bends edges that
/// lie on no surface, and splits an element that has none of those to spare. Where a surface's own triangles
/// are folded, as at a pointed tip, it straightens them.
void untangle(DraftMesh& mesh);

}  // namespace curlew::mesh::model
