#include "mesh/topology/bend.hpp"

#include "element/lattice.hpp"

namespace curlew::mesh {

Mesh bent(Mesh mesh, int order, const std::function<Point(const Point&)>& map) {
  mesh.outline.bounds = {};
  for (Tetrahedron& element : mesh.tetrahedra) {
    std::vector<Point> nodes;
    for (const Barycentric& point : element::Lattice::of_order(order).points()) {
      nodes.push_back(map(position_in(mesh.corners(element), point)));
      mesh.outline.bounds.include(nodes.back());
    }
    element::CurvedShape shape(std::move(nodes));
    if (!shape.flatten_slight_bulges()) continue;
    element.curved_shape = static_cast<std::int32_t>(mesh.curved_shapes.size());
    mesh.curved_shapes.push_back(std::move(shape));
    mesh.outline.geometry_order = order;
  }
  for (Point& vertex : mesh.vertices) vertex = map(vertex);
  return mesh;
}

}  // namespace curlew::mesh
