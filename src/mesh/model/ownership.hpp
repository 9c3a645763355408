#pragma once

#include <map>

#include "mesh/model/shape_script.hpp"

namespace curlew::mesh::model {

/// Which part each volume and surface of a joined model has come from. Gmsh's scripts cannot ask that of a
/// Boolean operation, so a point of each is tested against the parts as they were.
struct Ownership {
  struct Owner {
    int piece;
    int body = 0;  ///< among the solids of a file
  };

  /// `mesh` is quadratic, and `unit` is its script's. Throws an InputError for a named face that is not
  /// found.
  Ownership(const EntityMesh& mesh, const std::vector<Piece>& pieces, const ModelSettings& model,
            double unit);

  std::map<int, Point> within_volumes;  ///< a point of each, by its tag
  std::map<int, Owner> of_volumes;      ///< the last solid that holds it
  std::map<int, int> sheets;            ///< by surface, the last sheet that holds it
  std::map<int, int> named_faces;       ///< by surface, the last such face
};

}  // namespace curlew::mesh::model
