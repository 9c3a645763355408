#pragma once

#include "mesh/model/entity_mesh.hpp"

namespace curlew::mesh::model {

/// The facets of an STL file, with those that adjoin in one plane joined into one face.
struct Polyhedron {
  using Loop = std::vector<int>;
  /// Its outline comes first, and then its holes.
  using Face = std::vector<Loop>;
  /// The faces of one connected surface.
  using Shell = std::vector<int>;

  explicit Polyhedron(const EntityMesh& facets);

  /// For closed shells: each solid's outer one, followed by those of its cavities.
  std::vector<std::vector<int>> solids() const;

  std::vector<Point> points;
  std::vector<Face> faces;
  std::vector<Shell> shells;

 private:
  void add_patch(const std::vector<EntityMesh::Cell>& patch, Shell& shell);

  std::vector<std::vector<Triangle>> triangles_;  // by shell
};

}  // namespace curlew::mesh::model
