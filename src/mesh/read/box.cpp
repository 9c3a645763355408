#include <algorithm>

#include "mesh/read/readers.hpp"

namespace curlew::mesh {
namespace {

using GridPoint = std::array<int, 3>;

void for_each_point(const GridPoint& ends, const auto& visit) {
  for (int k = 0; k < ends[2]; ++k) {
    for (int j = 0; j < ends[1]; ++j) {
      for (int i = 0; i < ends[0]; ++i) visit(GridPoint{i, j, k});
    }
  }
}

}  // namespace

void add_box(const Box& box, MeshBuilder& builder) {
  const GridPoint points{box.cells[0] + 1, box.cells[1] + 1, box.cells[2] + 1};
  const auto vertex_at = [&](const GridPoint& at) { return (at[2] * points[1] + at[1]) * points[0] + at[0]; };
  for_each_point(points, [&](const GridPoint& at) {
    Point position{};
    for (int axis = 0; axis < 3; ++axis) {
      position[axis] =
          std::lerp(box.bounds.min[axis], box.bounds.max[axis], 1.0 * at[axis] / box.cells[axis]);
    }
    builder.add_node(vertex_at(at), position);
  });

  builder.regions().name(1, "box");
  const GroupSet region = builder.regions().set_of({1});
  std::array<GroupSet, 6> sides;
  for (int side = 0; const char* const name : {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"}) {
    builder.surfaces().name(side + 1, name);
    sides[side] = builder.surfaces().set_of({side + 1});
    ++side;
  }

  // Each tetrahedron walks from the cell's lowest corner to its highest, along the axes in its own order.
  std::int64_t tag = 0;
  for_each_point(box.cells, [&](const GridPoint& cell) {
    std::array axes{0, 1, 2};
    do {
      GridPoint at = cell;
      std::array<std::int32_t, 4> v{vertex_at(at)};
      for (int step = 0; step < 3; ++step) {
        ++at[axes[step]];
        v[step + 1] = vertex_at(at);
      }
      builder.add_tetrahedron(ElementTag{++tag}, v, region);
      if (cell[axes[2]] == 0) builder.add_triangle({v[0], v[1], v[2]}, sides[2 * axes[2]]);
      if (at[axes[0]] == box.cells[axes[0]]) builder.add_triangle({v[1], v[2], v[3]}, sides[2 * axes[0] + 1]);
    } while (std::next_permutation(axes.begin(), axes.end()));
  });
}

}  // namespace curlew::mesh
