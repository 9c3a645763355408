#pragma once

#include <optional>

namespace curlew {

enum class GmshShape { point, line, triangle, quadrangle, tetrahedron, hexahedron, prism, pyramid };

/// One of Gmsh's element types. Its corners come first among its nodes.
struct GmshElementType {
  GmshShape shape;
  int nodes;
};

std::optional<GmshElementType> find_gmsh_element_type(int number);

}  // namespace curlew
