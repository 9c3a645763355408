// Small meshes whose sheets and ports are drawn on a grid.
#pragma once

#include <functional>

#include "mesh/read/load_mesh.hpp"
#include "mesh/topology/mesh_builder.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {

/// A box of unit cells from the origin. Each function is asked about the centre of a face or an element.
struct DrawnGrid {
  std::array<int, 3> cells;
  /// A number from 10 up, or 0 to leave the face on the box's own surface, if it has one.
  std::function<int(const Point&)> surface;
  std::function<int(const Point&)> region = [](const Point& /*centre*/) { return 1; };
  /// Is applied to the vertices at the end.
  std::function<Point(const Point&)> move = [](const Point& at) { return at; };

  Mesh operator()() const {
    Log log;
    const Point size{1.0 * cells[0], 1.0 * cells[1], 1.0 * cells[2]};
    const Mesh plain = load_mesh({Box{{{0, 0, 0}, size}, cells}, {}}, log);
    MeshBuilder builder("a drawn grid", 1);
    builder.surfaces() = plain.outline.surfaces;
    for (NodeTag tag = 0; const Point& vertex : plain.vertices) builder.add_node(tag++, move(vertex));
    for (const Tetrahedron& element : plain.tetrahedra) {
      const Corners corners = plain.corners(element);
      const auto& v = element.vertices;
      builder.add_tetrahedron(element.tag, v, builder.regions().set_of({region(centroid_of(corners))}));
      for (int face = 0; face < faces_per_element; ++face) {
        const Point sum = corners[(face + 1) % 4] + corners[(face + 2) % 4] + corners[(face + 3) % 4];
        const auto third = [](double x) { return std::round(x) / 3; };
        const int number = surface({third(sum.x), third(sum.y), third(sum.z)});
        builder.add_triangle({v[(face + 1) % 4], v[(face + 2) % 4], v[(face + 3) % 4]},
                             number == 0 ? element.surfaces[face] : builder.surfaces().set_of({number}));
      }
    }
    return std::move(builder).finish(log);
  }
};

constexpr bool is_within(double x, double least, double most) { return least < x && x < most; }

}  // namespace curlew::test
