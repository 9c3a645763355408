#pragma once

#include <functional>
#include <vector>

#include "core/disjoint_sets.hpp"
#include "mesh/topology/triangle.hpp"

namespace curlew::mesh {

/// The metal of a model as a graph of vertices and edges, whose connected parts are its conductors.
class Conductors {
 public:
  /// The area and first moment of a piece of metal, in SI.
  struct Extent {
    double area = 0;
    Point moment{};  ///< the integral of the position over it

    Point centre() const { return 1 / area * moment; }
    Extent& operator+=(const Extent& other) { return *this = {area + other.area, moment + other.moment}; }
  };

  explicit Conductors(const std::vector<Triangle>& metal);

  bool has_vertex(const Point& position) const;

  /// The index of the conductor that has this edge. Every edge passed to this class must be on its metal.
  int conductor_of(const EdgeKey& edge) const { return conductors_.set_of[vertex_at(edge.end(0))]; }
  const Extent& extent(int conductor) const { return extents_[conductor]; }

  /// The length of the shortest path along the metal's edges, or infinity if there is none.
  double distance(const std::vector<EdgeKey>& from, const std::vector<EdgeKey>& to) const;
  /// The area of the metal within a path length `reach` of these edges.
  double area_within(double reach, const std::vector<EdgeKey>& from) const;

 private:
  int vertex_at(const Point& position) const;
  /// Dijkstra's search. It calls `goes_on(vertex, distance)`, nearest first, until that returns false.
  void search(const std::vector<EdgeKey>& from, const std::function<bool(int, double)>& goes_on) const;

  std::vector<Point> vertices_;            // sorted
  std::vector<double> areas_;              // a third of each triangle around a vertex
  std::vector<std::array<int, 2>> edges_;  // in both directions, sorted
  DisjointSets::Numbering conductors_;
  std::vector<Extent> extents_;
};

}  // namespace curlew::mesh
