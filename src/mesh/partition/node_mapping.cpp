#include "mesh/partition/node_mapping.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace curlew::mesh {
namespace {

/// The assignment of parts to nodes, each of which takes as many as it has ranks.
class Mapping {
 public:
  static constexpr int no_node = -1;

  Mapping(const std::vector<int>& owners, const Mesh& mesh, std::vector<int> nodes)
      : faces_(nodes.size()), node_of_(std::move(nodes)) {
    for (int element = 0; element < mesh.size(); ++element) {
      for (const GlobalFace face : mesh.tetrahedra[element].neighbours) {
        if (!face.exists() || owners[face.element().value()] == owners[element]) continue;
        ++faces_[owners[element]][owners[face.element().value()]];
      }
    }
  }

  int node_of(int part) const { return node_of_[part]; }

  std::int64_t faces_within_nodes() const {
    std::int64_t faces = 0;
    for (int part = 0; part < size(); ++part) faces += faces_between(part, node_of_[part]);
    return faces;
  }

  /// Each node starts from the part that is most hemmed in by earlier nodes, and adds those that touch it
  /// most.
  void grow_afresh() {
    const std::map<int, std::vector<int>> places = members();
    std::ranges::fill(node_of_, no_node);
    std::vector<std::int64_t> open_faces(size());  // towards parts without a node
    std::set<std::pair<std::int64_t, int>> left;
    for (int part = 0; part < size(); ++part) {
      left.emplace(open_faces[part] = faces_between(part, no_node), part);
    }
    for (const auto& [node, ranks] : places) {
      std::map<int, std::int64_t> touching;
      for (std::size_t i = 0; i < ranks.size(); ++i) {
        const auto best =
            std::ranges::max_element(touching, {}, [](const auto& each) { return each.second; });
        const int part = best != touching.end() ? best->first : left.begin()->second;
        left.erase({open_faces[part], part});
        node_of_[part] = node;
        touching.erase(part);
        for (const auto& [other, count] : faces_[part]) {
          if (node_of_[other] != no_node) continue;
          touching[other] += count;
          left.erase({open_faces[other], other});
          left.emplace(open_faces[other] -= count, other);
        }
      }
    }
  }

  /// Swaps pairs of parts until no swap gains.
  void refine() {
    std::map<int, std::vector<int>> parts_on = members();
    for (bool has_gained = true; has_gained;) {
      has_gained = false;
      for (int a = 0; a < size(); ++a) {
        for (const auto& [neighbour, count] : faces_[a]) {
          std::vector<int>& there = parts_on[node_of_[neighbour]];
          const auto b = std::ranges::find_if(there, [&](int part) { return gain_of_swapping(a, part) > 0; });
          if (b == there.end()) continue;
          const int other = *b;
          std::iter_swap(std::ranges::find(parts_on[node_of_[a]], a), b);
          std::swap(node_of_[a], node_of_[other]);
          has_gained = true;
        }
      }
    }
  }

 private:
  int size() const { return static_cast<int>(faces_.size()); }

  std::map<int, std::vector<int>> members() const {
    std::map<int, std::vector<int>> parts;
    for (int part = 0; part < size(); ++part) parts[node_of_[part]].push_back(part);
    return parts;
  }

  std::int64_t faces_between(int part, int node) const {
    std::int64_t faces = 0;
    for (const auto& [other, count] : faces_[part]) faces += node_of_[other] == node ? count : 0;
    return faces;
  }

  std::int64_t gain_of_swapping(int a, int b) const {
    if (node_of_[a] == node_of_[b]) return 0;
    const auto mutual = faces_[a].find(b);
    return faces_between(a, node_of_[b]) - faces_between(a, node_of_[a]) + faces_between(b, node_of_[a]) -
           faces_between(b, node_of_[b]) - (mutual != faces_[a].end() ? 2 * mutual->second : 0);
  }

  std::vector<std::map<int, std::int64_t>> faces_;  // between each pair of parts
  std::vector<int> node_of_;
};

}  // namespace

std::vector<int> mapped_to_nodes(std::vector<int> owners, const Mesh& mesh, const std::vector<int>& nodes) {
  if (std::ranges::count(nodes, nodes.front()) == std::ssize(nodes)) return owners;
  Mapping given(owners, mesh, nodes), grown = given;
  grown.grow_afresh();
  for (Mapping* mapping : {&given, &grown}) mapping->refine();
  const Mapping& best = grown.faces_within_nodes() > given.faces_within_nodes() ? grown : given;

  std::multimap<int, int> free_ranks;
  for (int rank = 0; rank < std::ssize(nodes); ++rank) free_ranks.emplace(nodes[rank], rank);
  std::vector<int> rank_of(nodes.size());
  for (int part = 0; part < std::ssize(nodes); ++part) {
    rank_of[part] = free_ranks.extract(free_ranks.lower_bound(best.node_of(part))).mapped();
  }
  for (int& owner : owners) owner = rank_of[owner];
  return owners;
}

}  // namespace curlew::mesh
