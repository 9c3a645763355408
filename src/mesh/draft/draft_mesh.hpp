#pragma once

#include <string>

#include "element/curved_shape.hpp"

namespace curlew::mesh::model {

/// A mesh as Gmsh has left it, which may still be changed. Its elements may be folded.
struct DraftMesh {
  struct Element {
    std::array<int, 4> vertices;
    int entity;
    std::vector<int> groups;
    std::vector<Point> nodes;  ///< in the order of `multi_indices`
  };
  /// A point, a line or a triangle of a physical group.
  struct Marker {
    int type, group, entity;
    std::vector<int> vertices;
  };

  /// From an MshText. There is none if the mesh has other cells than complete tetrahedra.
  static std::optional<DraftMesh> parse(const std::string& content);
  /// As MSH 2.2, in which only curved elements have more nodes than their corners.
  std::string text() const;

  std::string heading;  ///< the file's sections before its nodes
  int order = 1;
  std::vector<Point> vertices;
  std::vector<Element> elements;
  std::vector<Marker> markers;
};

}  // namespace curlew::mesh::model
