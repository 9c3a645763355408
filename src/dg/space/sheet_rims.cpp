#include "dg/space/sheet_rims.hpp"

#include "core/box_tree.hpp"
#include "parallel/gather.hpp"

namespace curlew::dg {
namespace {

/// The distance from the middle of each rim's edge to the next rim that lies ahead of it.
std::map<mesh::EdgeKey, double> gaps_at(const std::set<mesh::EdgeKey>& edges,
                                        const std::vector<mesh::Triangle>& triangles) {
  // A gap that is wider than this many edges hardly screens a rim's face.
  constexpr double reach = 4;
  const std::vector<mesh::EdgeKey> rims(edges.begin(), edges.end());
  std::vector<Bounds> boxes(rims.size());
  for (std::size_t i = 0; i < rims.size(); ++i) {
    for (const int end : {0, 1}) boxes[i].include(rims[i].end(end));
    boxes[i] = boxes[i].widened(reach * norm(rims[i].end(1) - rims[i].end(0)));
  }
  const BoxTree tree(boxes);
  std::map<mesh::EdgeKey, double> gaps;
  for (const mesh::Triangle& face : triangles) {
    for (int i = 0; i < 3; ++i) {
      if (!edges.contains(face.edge(i))) continue;
      const Point along = face.corners[(i + 1) % 3] - face.corners[i], middle = face.corners[i] + 0.5 * along;
      const Point outwards = 1 / norm(along) * cross(along, face.normal());
      double& gap = gaps.try_emplace(face.edge(i), INFINITY).first->second;
      tree.for_each_around(middle, [&](int other) {
        const Point start = rims[other].end(0), span = rims[other].end(1) - start;
        const Point way =
            start + std::clamp(dot(middle - start, span) / dot(span, span), 0.0, 1.0) * span - middle;
        if (constexpr double ahead = 0.9;
            rims[other] != face.edge(i) && dot(way, outwards) > ahead * norm(way)) {
          gap = std::min(gap, norm(way));
        }
      });
    }
  }
  return gaps;
}

}  // namespace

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
  if (!space.media.has_walls_that(is_thin)) return;
  const std::vector<mesh::Triangle> triangles = sheet_triangles(space);
  gaps_ = gaps_at(free_edges_of(triangles, space), triangles);
}

std::optional<SheetRims::Rim> SheetRims::of(const mesh::Triangle& face) const {
  std::optional<std::pair<double, mesh::EdgeKey>> longest;
  for (int i = 0; i < 3; ++i) {
    const mesh::EdgeKey edge = face.edge(i);
    if (gaps_.contains(edge)) {
      longest = std::max(longest, std::optional(std::pair(norm(edge.end(1) - edge.end(0)), edge)));
    }
  }
  if (!longest) return std::nullopt;
  const auto& [length, edge] = *longest;
  // The polynomials cannot follow the current at a much narrower gap.
  const double height = 2 * face.area() / length, least_gap = height / ((order_ + 1) * (order_ + 1));
  return Rim{1 / length * (edge.end(1) - edge.end(0)), {height, order_, std::max(gaps_.at(edge), least_gap)}};
}

}  // namespace curlew::dg
