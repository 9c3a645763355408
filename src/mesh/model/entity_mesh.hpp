#pragma once

#include <string>
#include <vector>

#include "core/bounds.hpp"
#include "core/tetrahedron.hpp"
#include "mesh/topology/triangle.hpp"

namespace curlew::mesh::model {

/// A rough mesh from which curlew learns a model's geometry. Each cell knows its curve, surface or volume by
/// Gmsh's tag.
struct EntityMesh {
  struct Cell {
    int entity;
    std::vector<int> nodes;  ///< the corners, and then the middle of each edge if it is quadratic
  };

  std::vector<Point> nodes;  ///< in metres
  std::vector<Cell> lines, triangles, tetrahedra;

  /// Ends a script by saving such a mesh under this name.
  static std::string saving_as(const std::string& file_name);
  static EntityMesh parse(const std::string& content, double unit);

  Triangle triangle(const Cell& cell) const {
    return {{nodes[cell.nodes[0]], nodes[cell.nodes[1]], nodes[cell.nodes[2]]}};
  }
  Corners corners(const Cell& cell) const {
    return {nodes[cell.nodes[0]], nodes[cell.nodes[1]], nodes[cell.nodes[2]], nodes[cell.nodes[3]]};
  }
  Bounds bounds_of(const std::vector<Cell>& cells) const;
};

/// The corners of an edge, the lower first.
using NodePair = std::pair<int, int>;
inline NodePair edge_of(const EntityMesh::Cell& triangle, int i) {
  return std::minmax(triangle.nodes[i], triangle.nodes[(i + 1) % 3]);
}

Point nearest_on_segment(const Point& from, const Point& to, const Point& point);
Point nearest_on(const Triangle& triangle, const Point& point);

}  // namespace curlew::mesh::model
