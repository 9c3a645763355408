#pragma once

#include "mesh/topology/mesh.hpp"
#include "tally/scoring/mesh_walk.hpp"

namespace curlew::tally {

/// The host's copy of the data that `MeshCells` points at.
struct WalkMesh {
  Bounds bounds;
  std::vector<MeshVertex> vertices;
  std::vector<TetVertices> tets;
  std::vector<TetLinks> links;
  std::vector<BoxTree::Branch> all, outer;
  int tet_bits = 0;
  double margin = 0;
  std::vector<mesh::GlobalElement> elements;  ///< the element of each cell
  std::vector<double> volumes;                ///< the volume of each cell's affine pieces

  friend void serialize(auto& archive, WalkMesh& own) {
    archive(own.bounds, own.vertices, own.tets, own.links, own.all, own.outer, own.tet_bits, own.margin,
            own.elements, own.volumes);
  }
};

/// In a curved mesh, each element is split into up to 512 affine tetrahedra, for about a million in all.
WalkMesh walk_mesh_of(const mesh::Mesh& mesh);

}  // namespace curlew::tally
