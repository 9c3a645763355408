#include "mesh/model/polyhedron.hpp"

#include <map>
#include <set>

#include "core/disjoint_sets.hpp"
#include "mesh/shapes/outline.hpp"

namespace curlew::mesh::model {
namespace {

/// The loops that bound a patch of like orientation. There are none if two touch.
Polyhedron::Face loops_around(const std::vector<EntityMesh::Cell>& patch) {
  std::set<NodePair> edges;
  for (const EntityMesh::Cell& facet : patch) {
    for (int i = 0; i < 3; ++i) {
      const int from = facet.nodes[i], to = facet.nodes[(i + 1) % 3];
      if (edges.erase({to, from}) == 0) edges.emplace(from, to);
    }
  }
  std::map<int, int> next(edges.begin(), edges.end());
  if (next.size() < edges.size()) return {};
  Polyhedron::Face loops;
  while (!next.empty()) {
    Polyhedron::Loop& loop = loops.emplace_back();
    int at = next.begin()->first;
    for (; next.contains(at); at = next.extract(at).mapped()) loop.push_back(at);
    if (at != loop.front()) return {};
  }
  return loops;
}

/// By the parity of a ray's crossings, which does not depend on how the facets are oriented.
bool encloses(const std::vector<Triangle>& shell, const Point& point) {
  const Point ray{0.5377, 0.2947, 0.7899};
  const auto is_crossed = [&](const Triangle& facet) {
    const auto& [a, b, c] = facet.corners;
    const double side = dot(a - point, cross(b - point, c - point));
    return side * dot(ray, cross(a - point, b - point)) > 0 &&
           side * dot(ray, cross(b - point, c - point)) > 0 &&
           side * dot(ray, cross(c - point, a - point)) > 0;
  };
  return std::ranges::count_if(shell, is_crossed) % 2 == 1;
}

}  // namespace

Polyhedron::Polyhedron(const EntityMesh& facets) : points(facets.nodes) {
  const std::vector<EntityMesh::Cell>& all = facets.triangles;
  const auto count = static_cast<int>(all.size());
  std::map<NodePair, std::vector<int>> users;
  DisjointSets joined(count);
  for (int facet = 0; facet < count; ++facet) {
    for (int i = 0; i < 3; ++i) {
      std::vector<int>& own = users[edge_of(all[facet], i)];
      own.push_back(facet);
      joined.join(facet, own.front());
    }
  }
  const DisjointSets::Numbering numbering = joined.numbered();
  shells.resize(numbering.count);
  triangles_.resize(numbering.count);

  // STL's single precision leaves a slanted face this far from flat.
  const Bounds bounds = facets.bounds_of(all);
  const double slack = 2e-7 * std::max(norm(bounds.min), norm(bounds.max));
  std::vector<bool> is_taken(count);
  for (int seed = 0; seed < count; ++seed) {
    const Triangle plane = facets.triangle(all[seed]);
    triangles_[numbering.set_of[seed]].push_back(plane);
    if (is_taken[seed]) continue;
    is_taken[seed] = true;
    std::vector patch{all[seed]};
    const auto is_in_plane = [&](const Point& at) {
      return std::abs(dot(at - plane.corners[0], plane.normal())) < slack;
    };
    for (std::size_t next = 0; next < 3 * patch.size(); ++next) {
      for (const int other : users.at(edge_of(patch[next / 3], static_cast<int>(next % 3)))) {
        if (is_taken[other] || !std::ranges::all_of(facets.triangle(all[other]).corners, is_in_plane)) {
          continue;
        }
        is_taken[other] = true;
        EntityMesh::Cell& facet = patch.emplace_back(all[other]);
        if (dot(facets.triangle(facet).area_vector(), plane.normal()) < 0) {
          std::swap(facet.nodes[0], facet.nodes[1]);
        }
      }
    }
    add_patch(patch, shells[numbering.set_of[seed]]);
  }
}

void Polyhedron::add_patch(const std::vector<EntityMesh::Cell>& patch, Shell& shell) {
  const auto add = [&](Face face) {
    shell.push_back(static_cast<int>(faces.size()));
    faces.push_back(std::move(face));
  };
  Face loops = loops_around(patch);
  if (loops.empty()) {
    for (const EntityMesh::Cell& facet : patch) add({facet.nodes});
    return;
  }
  std::ranges::sort(loops, std::greater(), [&](const Loop& loop) {
    std::vector<Point> polygon(loop.size());
    std::ranges::transform(loop, polygon.begin(), [&](int node) { return points[node]; });
    return norm(area_vector_of(polygon));
  });
  add(std::move(loops));
}

std::vector<std::vector<int>> Polyhedron::solids() const {
  const auto count = static_cast<int>(shells.size());
  std::vector<std::vector<int>> around(count);
  for (int inner = 0; inner < count; ++inner) {
    const auto is_within = [&](int outer) {
      return std::ranges::all_of(triangles_[inner], [&](const Triangle& facet) {
        return encloses(triangles_[outer], facet.centre());
      });
    };
    for (int outer = 0; outer < count; ++outer) {
      if (outer != inner && is_within(outer)) around[inner].push_back(outer);
    }
  }
  std::vector<std::vector<int>> all;
  for (int outer = 0; outer < count; ++outer) {
    if (around[outer].size() % 2 == 1) continue;
    std::vector<int>& solid = all.emplace_back(1, outer);
    for (int inner = 0; inner < count; ++inner) {
      if (around[inner].size() == around[outer].size() + 1 && std::ranges::count(around[inner], outer) > 0) {
        solid.push_back(inner);
      }
    }
  }
  return all;
}

}  // namespace curlew::mesh::model
