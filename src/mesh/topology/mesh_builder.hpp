#pragma once

#include <fmt/format.h>

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/log.hpp"
#include "mesh/topology/connectivity.hpp"

namespace curlew::mesh {

using NodeTag = std::int64_t;

/// Collects nodes and elements from any mesh source, and makes a checked Mesh of them.
class MeshBuilder {
 public:
  /// `source` names the mesh in messages. Coordinates are multiplied by `length_unit`.
  MeshBuilder(std::string source, double length_unit)
      : mesh_{.outline = {.source = std::move(source)}}, length_unit_(length_unit) {}

  const std::string& source() const { return mesh_.outline.source; }
  Groups& regions() { return mesh_.outline.regions; }
  Groups& surfaces() { return mesh_.outline.surfaces; }

  /// Returns false if the tag is already in use.
  bool add_node(NodeTag tag, const Point& position);
  /// The vertex that has the tag.
  std::optional<std::int32_t> find_node(NodeTag tag) const;

  /// `nodes` are the four corners, or all the nodes of a curved element in CurvedShape's order. An element
  /// that is in no region goes into region 0, so that a case can name it.
  void add_tetrahedron(ElementTag tag, std::span<const std::int32_t> nodes, GroupSet regions);
  void add_triangle(FaceVertices vertices, GroupSet surfaces);

  /// Counts a volume element that is not a tetrahedron. `shapes` is its name in the plural.
  void note_other_shape(const std::string& shapes) { ++other_shapes_[shapes]; }

  Mesh finish(Log& log) &&;

  /// Throws an InputError that cites the source.
  template <class... Values>
  [[noreturn]] void fail(fmt::format_string<const Values&...> problem, const Values&... values) const {
    throw InputError(Origin{source()}, fmt::format(problem, values...));
  }

 private:
  void check_shapes() const;
  void check_volumes() const;
  void check_curved_shapes() const;
  void complete_outline();
  void report(Log& log) const;

  Mesh mesh_;
  double length_unit_;
  std::vector<SurfaceTriangle> triangles_;
  // Dense node tags, the usual case, are looked up in an array. Sparse ones go into a hash table.
  std::vector<std::int32_t> dense_tags_;
  std::unordered_map<NodeTag, std::int32_t> sparse_tags_;

  std::map<std::string, std::int64_t> other_shapes_;
};

}  // namespace curlew::mesh
