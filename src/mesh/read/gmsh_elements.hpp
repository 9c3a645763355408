#pragma once

#include <optional>
#include <vector>

namespace curlew::mesh {

enum class GmshShape { point, line, triangle, quadrangle, tetrahedron, hexahedron, prism, pyramid };

/// One of Gmsh's element types. Its corners come first among its nodes.
struct GmshElementType {
  GmshShape shape;
  int nodes;
};

std::optional<GmshElementType> find_gmsh_element_type(int number);

/// For each node of Gmsh's tetrahedron of this order, its index in `multi_indices`.
std::vector<int> gmsh_node_places(int order);

}  // namespace curlew::mesh
