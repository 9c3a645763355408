#include "mesh/model/entity_mesh.hpp"

#include "mesh/draft/msh_text.hpp"

namespace curlew::mesh::model {

std::string EntityMesh::saving_as(const std::string& file_name) {
  return "Mesh.SaveAll = 1;\n" + MshText::saving_as(file_name);
}

EntityMesh EntityMesh::parse(const std::string& content, double unit) {
  MshText file(content);
  EntityMesh mesh;
  for (const Point& at : file.nodes) mesh.nodes.push_back(unit * at);
  for (MshText::Cell& cell : file.cells) {
    if (cell.shape == GmshShape::point) continue;
    (cell.shape == GmshShape::line       ? mesh.lines
     : cell.shape == GmshShape::triangle ? mesh.triangles
                                         : mesh.tetrahedra)
        .push_back({cell.entity, std::move(cell.nodes)});
  }
  return mesh;
}

Bounds EntityMesh::bounds_of(const std::vector<Cell>& cells) const {
  Bounds bounds;
  for (const Cell& cell : cells) {
    for (const int node : cell.nodes) bounds.include(nodes[node]);
  }
  return bounds;
}

Point nearest_on_segment(const Point& from, const Point& to, const Point& point) {
  const double square = dot(to - from, to - from);
  return square > 0 ? from + std::clamp(dot(point - from, to - from) / square, 0.0, 1.0) * (to - from) : from;
}

Point nearest_on(const Triangle& triangle, const Point& point) {
  const Point area = triangle.area_vector();
  Point nearest = triangle.corners[0];
  bool is_above = norm(area) > 0;
  for (int i = 0; i < 3; ++i) {
    const Point &from = triangle.corners[i], &to = triangle.corners[(i + 1) % 3];
    is_above = is_above && dot(cross(to - from, point - from), area) >= 0;
    if (const Point own = nearest_on_segment(from, to, point); norm(own - point) < norm(nearest - point)) {
      nearest = own;
    }
  }
  return is_above ? point - dot(point - nearest, area) / dot(area, area) * area : nearest;
}

}  // namespace curlew::mesh::model
