#pragma once

#include "mesh/mesh.hpp"
#include "physics/mesh_walk.hpp"

namespace curlew {

/// A mesh as `MeshCells` walks it, on the host.
struct WalkMesh {
  Bounds bounds;
  std::vector<MeshVertex> vertices;
  std::vector<TetVertices> tets;
  std::vector<TetLinks> links;
  std::vector<BoxTree::Branch> all, outer;
  int tet_bits = 0;
  double margin = 0;
  std::vector<GlobalElement> elements;  ///< of each cell
  std::vector<double> volumes;          ///< likewise, as it is walked

  void visit(auto& archive) {
    archive(bounds, vertices, tets, links, all, outer, tet_bits, margin, elements, volumes);
  }
};

/// A mesh with curved elements is cut into up to 512 straight tetrahedra for each, and about a million in
/// all.
WalkMesh walk_mesh_of(const Mesh& mesh);

}  // namespace curlew
