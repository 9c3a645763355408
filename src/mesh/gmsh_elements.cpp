#include "mesh/gmsh_elements.hpp"

#include <map>
#include <vector>

namespace curlew {

std::optional<GmshElementType> find_gmsh_element_type(int number) {
  using NodesByType = std::map<int, int>;
  static const std::vector<std::pair<GmshShape, NodesByType>> shapes{
      {GmshShape::tetrahedron,
       {{4, 4},
        {11, 10},
        {29, 20},
        {30, 35},
        {31, 56},
        {71, 84},
        {72, 120},
        {73, 165},
        {74, 220},
        {75, 286},
        {137, 16},
        {32, 22},
        {33, 28}}},
      {GmshShape::triangle,
       {{2, 3},
        {9, 6},
        {21, 10},
        {23, 15},
        {25, 21},
        {42, 28},
        {43, 36},
        {44, 45},
        {45, 55},
        {46, 66},
        {20, 9},
        {22, 12},
        {24, 15}}},
      {GmshShape::line,
       {{1, 2}, {8, 3}, {26, 4}, {27, 5}, {28, 6}, {62, 7}, {63, 8}, {64, 9}, {65, 10}, {66, 11}}},
      {GmshShape::point, {{15, 1}}},
      {GmshShape::quadrangle, {{3, 4}, {10, 9}, {16, 8}, {36, 16}, {37, 25}, {38, 36}}},
      {GmshShape::hexahedron, {{5, 8}, {12, 27}, {17, 20}, {92, 64}, {93, 125}}},
      {GmshShape::prism, {{6, 6}, {13, 18}, {18, 15}, {90, 40}, {91, 75}}},
      {GmshShape::pyramid, {{7, 5}, {14, 14}, {19, 13}, {118, 30}, {119, 55}}},
  };
  for (const auto& [shape, types] : shapes) {
    if (const auto found = types.find(number); found != types.end()) {
      return GmshElementType{shape, found->second};
    }
  }
  return std::nullopt;
}

}  // namespace curlew
