#include "dg/space/sheet_rims.hpp"

#include <map>

#include "parallel/gather.hpp"

namespace curlew::dg {

std::vector<mesh::Triangle> sheet_triangles(const Discretisation& space) {
  const auto is_sheet = [&](const mesh::PartElement& /*element*/, const mesh::FaceNeighbour& neighbour) {
    return neighbour.kind != mesh::FaceNeighbour::Kind::nothing &&
           space.media.wall_is(&Boundary::is_conductor, neighbour);
  };
  return gathered(space.ranks, space.triangles_where(is_sheet));
}

std::set<mesh::EdgeKey> free_edges_of(const std::vector<mesh::Triangle>& triangles,
                                      const Discretisation& space) {
  std::map<mesh::EdgeKey, int> uses;
  for (const mesh::Triangle& triangle : triangles) {
    for (int i = 0; i < 3; ++i) ++uses[triangle.edge(i)];
  }
  const auto is_outer = [](const mesh::PartElement& /*element*/, const mesh::FaceNeighbour& neighbour) {
    return neighbour.kind == mesh::FaceNeighbour::Kind::nothing;
  };
  std::vector<mesh::EdgeKey> on_walls;
  for (const mesh::Triangle& wall : space.triangles_where(is_outer)) {
    for (int i = 0; i < 3; ++i) {
      if (uses.contains(wall.edge(i))) on_walls.push_back(wall.edge(i));
    }
  }
  for (const mesh::EdgeKey& edge : gathered(space.ranks, on_walls)) uses.erase(edge);
  std::set<mesh::EdgeKey> edges;
  for (const auto& [edge, count] : uses) {
    if (count <= 2) edges.insert(edge);
  }
  return edges;
}

SheetRims::SheetRims(const Discretisation& space) : order_(space.scheme.order) {
  const auto is_thin = [](const Boundary& wall) { return wall.sheet_impedance != nullptr; };
  if (space.media.has_walls_that(is_thin)) edges_ = free_edges_of(sheet_triangles(space), space);
}

std::optional<SheetRims::Rim> SheetRims::of(const mesh::Triangle& face) const {
  std::optional<std::pair<double, mesh::EdgeKey>> longest;
  for (int i = 0; i < 3; ++i) {
    const mesh::EdgeKey edge = face.edge(i);
    if (edges_.contains(edge)) {
      longest = std::max(longest, std::optional(std::pair(norm(edge.end(1) - edge.end(0)), edge)));
    }
  }
  if (!longest) return std::nullopt;
  const auto& [length, edge] = *longest;
  return Rim{1 / length * (edge.end(1) - edge.end(0)), {2 * face.area() / length, order_}};
}

}  // namespace curlew::dg
