#include "mesh/topology/mesh_builder.hpp"

#include <algorithm>
#include <limits>

#include "core/text.hpp"
#include "element/nodes.hpp"
#include "mesh/topology/unjoined_faces.hpp"

namespace curlew::mesh {

bool MeshBuilder::add_node(NodeTag tag, const Point& position) {
  if (find_node(tag)) return false;
  constexpr auto most = std::numeric_limits<std::int32_t>::max() - 2;
  if (std::ssize(mesh_.vertices) == most) fail("a mesh may have at most {} nodes. Use a coarser one.", most);
  const auto vertex = static_cast<std::int32_t>(mesh_.vertices.size());
  constexpr double farthest = 1e30;  // the tenth power of a length stays finite
  if (!(norm(length_unit_ * position) < farthest)) {
    fail("node {} is over {:g} m from the origin. Check length_unit, or export the mesh again.", tag,
         farthest);
  }
  mesh_.vertices.push_back(length_unit_ * position);
  constexpr NodeTag slack = 1024;
  if (tag >= 0 && tag < 8 * (vertex + slack)) {
    if (tag >= std::ssize(dense_tags_)) dense_tags_.resize(2 * tag + 1, -1);
    dense_tags_[tag] = vertex;
  } else {
    sparse_tags_[tag] = vertex;
  }
  return true;
}

std::optional<std::int32_t> MeshBuilder::find_node(NodeTag tag) const {
  if (tag >= 0 && tag < std::ssize(dense_tags_) && dense_tags_[tag] >= 0) return dense_tags_[tag];
  const auto found = sparse_tags_.find(tag);
  return found == sparse_tags_.end() ? std::nullopt : std::optional(found->second);
}

void MeshBuilder::add_tetrahedron(ElementTag tag, std::span<const std::int32_t> nodes, GroupSet regions) {
  if (mesh_.size() == GlobalFace::most_elements) {
    fail("a mesh may have at most {} tetrahedra. Use a coarser one at a higher order.",
         GlobalFace::most_elements);
  }
  const std::array<int, 4> places =
      element::corner_nodes(element::CurvedShape::order_with(static_cast<int>(nodes.size())).value());
  Tetrahedron element{{nodes[places[0]], nodes[places[1]], nodes[places[2]], nodes[places[3]]}, tag, regions};
  const Corners corners = mesh_.corners(element);
  if (edges_of(corners).jacobian() < 0) ++mesh_.left_handed_count;

  if (nodes.size() > 4) {
    std::vector<Point> positions(nodes.size());
    std::ranges::transform(nodes, positions.begin(), [&](int node) { return mesh_.vertices[node]; });
    element::CurvedShape shape(std::move(positions));
    if (shape.flatten_slight_bulges()) {
      std::array ascending{0, 1, 2, 3};
      std::ranges::sort(ascending, {}, [&](int corner) { return element.vertices[corner]; });
      element.curved_shape = static_cast<std::int32_t>(mesh_.curved_shapes.size());
      mesh_.curved_shapes.push_back(shape.renumbered(ascending));
    }
  }
  std::sort(element.vertices.begin(), element.vertices.end());
  mesh_.tetrahedra.push_back(element);
}

void MeshBuilder::add_triangle(FaceVertices vertices, GroupSet surfaces) {
  if (surfaces == GroupSet{0}) return;
  std::sort(vertices.begin(), vertices.end());
  triangles_.push_back({vertices, surfaces});
}

Mesh MeshBuilder::finish(Log& log) && {
  check_shapes();
  check_volumes();
  merge_repeated_elements(mesh_);
  check_curved_shapes();
  connect(mesh_, triangles_);
  complete_outline();
  mesh_.unjoined_faces = find_unjoined_faces(mesh_);
  report(log);
  return std::move(mesh_);
}

void MeshBuilder::check_shapes() const {
  if (!other_shapes_.empty()) {
    std::vector<std::string> counts;
    counts.reserve(other_shapes_.size());
    for (const auto& [shapes, count] : other_shapes_) counts.push_back(fmt::format("{} {}", count, shapes));
    fail(
        "the mesh has {} beside {}, and curlew takes tetrahedra only. Mesh it again "
        "with those alone; in Gmsh, without Recombine.",
        listed(counts, "and"), counted(mesh_.size(), "tetrahedron", "tetrahedra"));
  }
  if (mesh_.tetrahedra.empty()) {
    fail(
        "the mesh has no tetrahedra. Mesh the volume (gmsh -3), and if the model has any "
        "physical group, put each volume in one.");
  }
}

void MeshBuilder::check_volumes() const {
  for (const Tetrahedron& element : mesh_.tetrahedra) {
    const Corners corners = mesh_.corners(element);
    const Edges<double> edges = edges_of(corners);
    const double length = std::max({norm(edges.r), norm(edges.s), norm(edges.t)});
    constexpr double flattest = 1e-13;
    if (std::abs(edges.jacobian()) > flattest * length * length * length) continue;
    fail(
        "element {} at {} m has no volume: its corners lie in one plane. Mesh the "
        "model again, with slightly different sizes there, or with Mesh.OptimizeNetgen = 1.",
        element.tag.value(), format_point(centroid_of(corners)));
  }
}

void MeshBuilder::check_curved_shapes() const {
  std::int64_t folded = 0;
  std::string first;
  for (const Tetrahedron& element : mesh_.tetrahedra) {
    const element::CurvedShape* const shape = mesh_.curved_shape(element);
    const std::optional<Point> fold = shape != nullptr ? shape->find_fold() : std::nullopt;
    if (fold && ++folded == 1) {
      first = fmt::format("element {} near {} m", element.tag.value(), format_point(*fold));
    }
  }
  if (folded == 0) return;
  fail(
      "the Jacobian changes sign, or all but vanishes, in {}, first in {}: the curved shape "
      "folds over itself. Refine the mesh there, or set Mesh.HighOrderOptimize = 2 in Gmsh.",
      counted(folded, "curved tetrahedron", "curved tetrahedra"), first);
}

void MeshBuilder::complete_outline() {
  MeshOutline& outline = mesh_.outline;
  outline.element_count = mesh_.size();
  const GroupSet region_zero = outline.regions.set_of({0});
  outline.elements_in_set.assign(outline.regions.set_count(), 0);
  for (Tetrahedron& element : mesh_.tetrahedra) {
    if (element.regions == GroupSet{0}) element.regions = region_zero;
    ++outline.elements_in_set[element.regions.value()];
    for (const std::int32_t vertex : element.vertices) outline.bounds.include(mesh_.vertices[vertex]);
    const element::CurvedShape* const shape = mesh_.curved_shape(element);
    if (shape == nullptr) continue;
    outline.geometry_order = std::max(outline.geometry_order, shape->order());
    for (const Point& node : shape->nodes()) outline.bounds.include(node);
  }
  outline.regions.drop_empty(outline.elements_in_set);
  outline.regions.index();
  outline.surfaces.index();
}

void MeshBuilder::report(Log& log) const {
  const MeshOutline& outline = mesh_.outline;
  if (!mesh_.unjoined_faces.empty()) {
    log.warn(fmt::format("{}: VOLUMES TOUCH BUT ARE NOT JOINED, and no wave can cross between them. {}",
                         outline.source, describe_unjoined(mesh_.unjoined_faces, mesh_)));
  }
  for (int set = 0; set < outline.surfaces.set_count(); ++set) {
    const FaceCounts& counts = outline.faces_in_set[set];
    if (counts.stray == 0) continue;
    log.warn(
        fmt::format("{}: {} of the {} triangles of surface {} are no face of any tetrahedron, and are "
                    "ignored. {} on no surface.",
                    outline.source, counts.stray, counts.stray + counts.outer + counts.interior,
                    outline.surfaces.describe(GroupSet{set}),
                    counted(outline.faces_in_set[0].outer, "outer face is", "outer faces are")));
  }
}

}  // namespace curlew::mesh
