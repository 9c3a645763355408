#pragma once

#include <string>

#include "core/vec3.hpp"
#include "mesh/read/gmsh_elements.hpp"

namespace curlew::mesh::model {

/// The content of an MSH 2.2 file that Gmsh has just written. Nothing is checked, since a flawed mesh must be
/// read to be diagnosed or mended.
struct MshText {
  struct Cell {
    GmshShape shape;
    int group, entity;
    std::vector<int> nodes;  ///< in Gmsh's order
  };

  /// Ends a script by saving such a file under this name.
  static std::string saving_as(const std::string& file_name);
  explicit MshText(const std::string& content);

  std::string heading;  ///< the sections before the nodes
  std::vector<Point> nodes;
  std::vector<Cell> cells;
};

}  // namespace curlew::mesh::model
