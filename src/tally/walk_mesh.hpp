#pragma once

#include "mesh/mesh.hpp"
#include "physics/mesh_walk.hpp"

namespace curlew {

/// The host's copy of the data that `MeshCells` points at.
struct WalkMesh {
  Bounds bounds;
  std::vector<MeshVertex> vertices;
  std::vector<TetVertices> tets;
  std::vector<TetLinks> links;
  std::vector<BoxTree::Branch> all, outer;
  int tet_bits = 0;
  double margin = 0;
  std::vector<GlobalElement> elements;  ///< the element of each cell
  std::vector<double> volumes;          ///< the volume of each cell's affine pieces

  void visit(auto& archive) {
    archive(bounds, vertices, tets, links, all, outer, tet_bits, margin, elements, volumes);
  }
};

/// In a curved mesh, each element is split into up to 512 affine tetrahedra, for about a million in all.
WalkMesh walk_mesh_of(const Mesh& mesh);

}  // namespace curlew
