#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/log.hpp"
#include "mesh/connectivity.hpp"

namespace curlew {

using NodeTag = std::int64_t;

/// Collects what any source of meshes provides, and makes a checked Mesh of it.
class MeshBuilder {
 public:
  /// `source` names the mesh in messages. Coordinates are multiplied by `length_unit`.
  MeshBuilder(std::string source, double length_unit);

  const std::string& source() const { return mesh_.outline.source; }
  Groups& regions() { return mesh_.outline.regions; }
  Groups& surfaces() { return mesh_.outline.surfaces; }

  /// False if the tag is taken.
  bool add_node(NodeTag tag, const Point& position);
  /// The vertex that has the tag.
  std::optional<std::int32_t> find_node(NodeTag tag) const;

  /// `nodes` are the four corners, or all the nodes of an order that CurvedShape takes, in its order.
  /// An element that is in no region goes into region 0, so that a case can name it.
  void add_tetrahedron(ElementTag tag, std::span<const std::int32_t> nodes, GroupSet regions);
  void add_triangle(FaceVertices vertices, GroupSet surfaces);

  /// Notes a volume element that is no tetrahedron. `shapes` is its plural name.
  void note_other_shape(const std::string& shapes) { ++other_shapes_[shapes]; }

  Mesh finish(Log& log) &&;

 private:
  void check_shapes() const;
  void check_volumes() const;
  void check_curved_shapes() const;
  void complete_outline();
  void report(Log& log) const;

  Mesh mesh_;
  double length_unit_;
  std::vector<SurfaceTriangle> triangles_;
  // Most files number their nodes densely; a table would waste memory on those that do not.
  std::vector<std::int32_t> dense_tags_;
  std::unordered_map<NodeTag, std::int32_t> sparse_tags_;

  std::map<std::string, std::int64_t> other_shapes_;
};

}  // namespace curlew
