#include "mesh/topology/edge_chains.hpp"

#include <algorithm>
#include <map>

#include "core/disjoint_sets.hpp"

namespace curlew::mesh {

std::vector<std::vector<EdgeKey>> chains_of(const std::set<EdgeKey>& edges) {
  DisjointSets joined(static_cast<int>(edges.size()));
  std::map<std::array<double, 3>, int> first_at;
  for (int index = 0; const EdgeKey& edge : edges) {
    for (const Point& end : {edge.end(0), edge.end(1)}) {
      joined.join(index, first_at.try_emplace({end.x, end.y, end.z}, index).first->second);
    }
    ++index;
  }
  const DisjointSets::Numbering sets = joined.numbered();
  std::vector<std::vector<EdgeKey>> chains(sets.count);
  for (int index = 0; const EdgeKey& edge : edges) chains[sets.set_of[index++]].push_back(edge);
  std::ranges::stable_sort(chains, {}, [](const std::vector<EdgeKey>& chain) {
    const Bounds bounds = bounds_of(chain);
    return norm(bounds.max - bounds.min);
  });
  return chains;
}

std::vector<EdgeKey> all_but(std::size_t left_out, const std::vector<std::vector<EdgeKey>>& chains) {
  std::vector<EdgeKey> edges;
  for (std::size_t i = 0; i < chains.size(); ++i) {
    if (i != left_out) edges.insert(edges.end(), chains[i].begin(), chains[i].end());
  }
  return edges;
}

Bounds bounds_of(const std::vector<EdgeKey>& edges) {
  Bounds bounds;
  for (const EdgeKey& edge : edges) {
    bounds.include(edge.end(0));
    bounds.include(edge.end(1));
  }
  return bounds;
}

Point centre_of(const std::vector<EdgeKey>& edges) {
  Point moment{};
  double length = 0;
  for (const EdgeKey& edge : edges) {
    const double own = norm(edge.end(1) - edge.end(0));
    moment = moment + own / 2 * (edge.end(0) + edge.end(1));
    length += own;
  }
  return 1 / length * moment;
}

bool lies_between(const std::vector<EdgeKey>& inner, const std::vector<EdgeKey>& outer) {
  const Bounds own = bounds_of(inner), around = bounds_of(outer);
  const double rounding = 1e-4 * around.longest_side();
  int clear_sides = 0;
  for (int axis = 0; axis < 3; ++axis) {
    for (const double clearance : {own.min[axis] - around.min[axis], around.max[axis] - own.max[axis]}) {
      if (clearance < -rounding) return false;
      if (clearance > rounding) ++clear_sides;
    }
  }
  return clear_sides >= 2;
}

}  // namespace curlew::mesh
