#include "mesh/topology/conductors.hpp"

#include <algorithm>
#include <queue>
#include <set>
#include <unordered_set>

#include "core/bounds.hpp"

namespace curlew::mesh {
namespace {

constexpr auto coordinates_of = [](const Point& point) { return std::array{point.x, point.y, point.z}; };

}  // namespace

Conductors::Conductors(const std::vector<Triangle>& metal) {
  for (const Triangle& triangle : metal) {
    vertices_.insert(vertices_.end(), triangle.corners.begin(), triangle.corners.end());
  }
  std::ranges::sort(vertices_, {}, coordinates_of);
  vertices_.erase(std::unique(vertices_.begin(), vertices_.end()), vertices_.end());

  areas_.resize(vertices_.size());
  DisjointSets joined(static_cast<int>(vertices_.size()));
  for (const Triangle& triangle : metal) {
    for (int i = 0; i < 3; ++i) {
      const int own = vertex_at(triangle.corners[i]), next = vertex_at(triangle.corners[(i + 1) % 3]);
      areas_[own] += triangle.area() / 3;
      edges_.insert(edges_.end(), {{own, next}, {next, own}});
      joined.join(own, next);
    }
  }
  std::sort(edges_.begin(), edges_.end());
  edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());

  conductors_ = joined.numbered();
  extents_.resize(conductors_.count);
  for (std::size_t i = 0; i < vertices_.size(); ++i) {
    extents_[conductors_.set_of[i]] += {areas_[i], areas_[i] * vertices_[i]};
  }
}

bool Conductors::has_vertex(const Point& position) const {
  return std::ranges::binary_search(vertices_, coordinates_of(position), {}, coordinates_of);
}

int Conductors::vertex_at(const Point& position) const {
  const auto found = std::ranges::lower_bound(vertices_, coordinates_of(position), {}, coordinates_of);
  return static_cast<int>(found - vertices_.begin());
}

void Conductors::search(const std::vector<EdgeKey>& from,
                        const std::function<bool(int, double)>& goes_on) const {
  using Arrival = std::pair<double, int>;
  std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> front;
  for (const EdgeKey& edge : from) {
    for (const int end : {0, 1}) front.emplace(0, vertex_at(edge.end(end)));
  }
  std::unordered_set<int> reached;
  while (!front.empty()) {
    const auto [distance, vertex] = front.top();
    front.pop();
    if (!reached.insert(vertex).second) continue;
    if (!goes_on(vertex, distance)) return;
    for (auto edge = std::lower_bound(edges_.begin(), edges_.end(), std::array{vertex, 0});
         edge != edges_.end() && edge->front() == vertex; ++edge) {
      front.emplace(distance + norm(vertices_[edge->back()] - vertices_[vertex]), edge->back());
    }
  }
}

double Conductors::distance(const std::vector<EdgeKey>& from, const std::vector<EdgeKey>& to) const {
  std::set<int> starting_conductors;
  for (const EdgeKey& edge : from) starting_conductors.insert(conductor_of(edge));
  std::set<int> goals;
  for (const EdgeKey& edge : to) {
    if (!starting_conductors.contains(conductor_of(edge))) continue;
    goals.insert({vertex_at(edge.end(0)), vertex_at(edge.end(1))});
  }
  double shortest = Bounds::infinity;
  if (goals.empty()) return shortest;
  search(from, [&](int vertex, double distance) {
    shortest = distance;
    return !goals.contains(vertex);
  });
  return shortest;
}

double Conductors::area_within(double reach, const std::vector<EdgeKey>& from) const {
  double area = 0;
  search(from, [&](int vertex, double distance) {
    if (distance <= reach) area += areas_[vertex];
    return distance <= reach;
  });
  return area;
}

}  // namespace curlew::mesh
