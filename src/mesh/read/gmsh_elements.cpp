#include "mesh/read/gmsh_elements.hpp"

#include <algorithm>
#include <map>

#include "element/nodes.hpp"

namespace curlew::mesh {
namespace {

using LatticePoint = std::array<int, 4>;

/// Appends a simplex's nodes in Gmsh's order: corners, edges, faces, interior. The last two are again
/// simplices, of lower order. `corners` are those of a triangle or of the tetrahedron, and `base` is added to
/// every node.
void add_simplex(const std::vector<int>& corners, int order, const LatticePoint& base,
                 std::vector<LatticePoint>& nodes) {
  if (order == 0) nodes.push_back(base);
  if (order <= 0) return;
  const auto add_on_edge = [&](int from, int to, int step) {
    LatticePoint& node = nodes.emplace_back(base);
    node[corners[from]] += order - step;
    node[corners[to]] += step;
  };
  const auto add_inside = [&](const std::vector<int>& inner) {
    LatticePoint inset = base;
    for (const int corner : inner) ++inset[corner];
    add_simplex(inner, order - static_cast<int>(inner.size()), inset, nodes);
  };

  const bool is_triangle = corners.size() == 3;
  for (int corner = 0; corner < std::ssize(corners); ++corner) add_on_edge(corner, corner, 0);
  constexpr std::array<std::array<int, 2>, 6> edges{{{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1}}};
  for (int edge = 0; edge < (is_triangle ? 3 : 6); ++edge) {
    for (int step = 1; step < order; ++step) add_on_edge(edges[edge][0], edges[edge][1], step);
  }
  if (!is_triangle) {
    for (const std::vector<int>& face : {std::vector{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}}) {
      add_inside(face);
    }
  }
  add_inside(corners);
}

}  // namespace

std::vector<int> gmsh_node_places(int order) {
  std::vector<LatticePoint> nodes;
  add_simplex({0, 1, 2, 3}, order, {}, nodes);
  std::vector<int> places(nodes.size());
  std::transform(nodes.begin(), nodes.end(), places.begin(), element::place_of);
  return places;
}

std::optional<GmshElementType> find_gmsh_element_type(int number) {
  using NodesByType = std::map<int, int>;
  static const std::vector<std::pair<GmshShape, NodesByType>> shapes{
      // Simplices of orders 1 to 5, of orders 6 to 10, and incomplete ones.
      {GmshShape::tetrahedron, {{4, 4}, {11, 10}, {29, 20}, {30, 35}, {31, 56}}},
      {GmshShape::tetrahedron, {{71, 84}, {72, 120}, {73, 165}, {74, 220}, {75, 286}}},
      {GmshShape::tetrahedron, {{137, 16}, {32, 22}, {33, 28}}},
      {GmshShape::triangle, {{2, 3}, {9, 6}, {21, 10}, {23, 15}, {25, 21}}},
      {GmshShape::triangle, {{42, 28}, {43, 36}, {44, 45}, {45, 55}, {46, 66}}},
      {GmshShape::triangle, {{20, 9}, {22, 12}, {24, 15}}},
      // The other shapes.
      {GmshShape::line,
       {{1, 2}, {8, 3}, {26, 4}, {27, 5}, {28, 6}, {62, 7}, {63, 8}, {64, 9}, {65, 10}, {66, 11}}},
      {GmshShape::point, {{15, 1}}},
      {GmshShape::quadrangle, {{3, 4}, {10, 9}, {16, 8}, {36, 16}, {37, 25}, {38, 36}}},
      {GmshShape::hexahedron, {{5, 8}, {12, 27}, {17, 20}, {92, 64}, {93, 125}}},
      {GmshShape::prism, {{6, 6}, {13, 18}, {18, 15}, {90, 40}, {91, 75}}},
      {GmshShape::pyramid, {{7, 5}, {14, 14}, {19, 13}, {118, 30}, {119, 55}}},
  };
  for (const auto& [shape, types] : shapes) {
    if (types.contains(number)) return GmshElementType{shape, types.at(number)};
  }
  return std::nullopt;
}

}  // namespace curlew::mesh
