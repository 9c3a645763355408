#include "mesh/topology/connectivity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/text.hpp"

namespace curlew::mesh {
namespace {

/// Items sorted by their vertices. A counting sort on the first vertex keeps the cost linear.
template <class Item>
class SortedByVertices {
 public:
  /// `for_each_item(f)` calls `f(first_vertex, item)` for every item.
  SortedByVertices(std::size_t vertex_count, const auto& for_each_item) : starts_(vertex_count + 2) {
    for_each_item([&](int vertex, const Item& /*item*/) { ++starts_[vertex + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back());
    for_each_item([&](int vertex, const Item& item) { items_[starts_[vertex + 1]++] = item; });
    for (std::size_t vertex = 0; vertex < vertex_count; ++vertex) {
      std::sort(items_.data() + starts_[vertex], items_.data() + starts_[vertex + 1]);
    }
  }

  std::span<const Item> starting_at(int vertex) const {
    return {items_.data() + starts_[vertex], items_.data() + starts_[vertex + 1]};
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<Item> items_;
};

struct FaceEntry {
  std::array<std::int32_t, 2> other_vertices;
  GlobalFace face;

  auto operator<=>(const FaceEntry&) const = default;
};

struct ElementEntry {
  std::array<std::int32_t, 3> other_vertices;
  GlobalElement element;

  auto operator<=>(const ElementEntry&) const = default;
};

[[noreturn]] void refuse_overlap(const Mesh& mesh, GlobalFace a, GlobalFace b) {
  throw InputError(
      Origin{mesh.outline.source},
      fmt::format(
          "elements {} and {} overlap near {} m: they lie on the same side of a face that they share. "
          "Mesh the model again.",
          mesh[a.element()].tag.value(), mesh[b.element()].tag.value(),
          format_point(centroid_of(mesh.corners(mesh[a.element()])))));
}

/// Links the faces that share one triangle. If there are three, two of the elements must overlap.
void join(Mesh& mesh, std::span<const FaceEntry> same_triangle, const std::vector<bool>& is_right_handed) {
  std::array<GlobalFace, 2> sides{};
  for (const FaceEntry& entry : same_triangle) {
    // Moving the opposite vertex past another one in the element's list flips the Jacobian's sign.
    const bool in_front = is_right_handed[entry.face.element().value()] == (entry.face.face() % 2 == 0);
    GlobalFace& side = sides[in_front ? 1 : 0];
    if (side.exists()) refuse_overlap(mesh, side, entry.face);
    side = entry.face;
  }
  if (same_triangle.size() < 2) return;
  mesh[sides[0].element()].neighbours[sides[0].face()] = sides[1];
  mesh[sides[1].element()].neighbours[sides[1].face()] = sides[0];
}

void count_faces(Mesh& mesh, const std::vector<GroupSet>& strays) {
  std::vector<FaceCounts>& counts = mesh.outline.faces_in_set;
  counts.assign(mesh.outline.surfaces.set_count(), {});
  for (const GroupSet set : strays) ++counts[set.value()].stray;
  for (int element = 0; element < mesh.size(); ++element) {
    for (int face = 0; face < faces_per_element; ++face) {
      const GlobalFace neighbour = mesh.tetrahedra[element].neighbours[face];
      FaceCounts& count = counts[mesh.tetrahedra[element].surfaces[face].value()];
      if (!neighbour.exists()) ++count.outer;
      if (neighbour.exists() && neighbour.element() > GlobalElement{element}) ++count.interior;
    }
  }
}

}  // namespace

void merge_repeated_elements(Mesh& mesh) {
  const SortedByVertices<ElementEntry> sorted(mesh.vertices.size(), [&](const auto& add) {
    for (int element = 0; element < mesh.size(); ++element) {
      const auto& v = mesh.tetrahedra[element].vertices;
      add(v[0], ElementEntry{{v[1], v[2], v[3]}, GlobalElement{element}});
    }
  });

  std::vector<bool> is_repeat(mesh.tetrahedra.size());
  for (int vertex = 0; vertex < std::ssize(mesh.vertices); ++vertex) {
    const ElementEntry* first = nullptr;
    for (const ElementEntry& entry : sorted.starting_at(vertex)) {
      if (first == nullptr || first->other_vertices != entry.other_vertices) {
        first = &entry;
        continue;
      }
      GroupSet& regions = mesh[first->element].regions;
      regions = mesh.outline.regions.union_of(regions, mesh[entry.element].regions);
      is_repeat[entry.element.value()] = true;
    }
  }

  std::size_t kept = 0;
  for (std::size_t element = 0; element < is_repeat.size(); ++element) {
    if (!is_repeat[element]) mesh.tetrahedra[kept++] = mesh.tetrahedra[element];
  }
  mesh.tetrahedra.resize(kept);
}

void connect(Mesh& mesh, std::span<const SurfaceTriangle> triangles) {
  const SortedByVertices<FaceEntry> faces(mesh.vertices.size(), [&](const auto& add) {
    for (int element = 0; element < mesh.size(); ++element) {
      for (int face = 0; face < faces_per_element; ++face) {
        const auto vertex = [&](int i) { return mesh.tetrahedra[element].vertices[corner_of_face(face, i)]; };
        add(vertex(0), FaceEntry{{vertex(1), vertex(2)}, {GlobalElement{element}, face}});
      }
    }
  });

  std::vector<bool> is_right_handed;
  is_right_handed.reserve(mesh.tetrahedra.size());
  for (const Tetrahedron& element : mesh.tetrahedra) {
    is_right_handed.push_back(edges_of(mesh.corners(element)).jacobian() > 0);
  }
  for (int vertex = 0; vertex < std::ssize(mesh.vertices); ++vertex) {
    for (auto rest = faces.starting_at(vertex); !rest.empty();) {
      std::size_t same = 1;
      while (same < rest.size() && rest[same].other_vertices == rest[0].other_vertices) ++same;
      join(mesh, rest.first(same), is_right_handed);
      rest = rest.subspan(same);
    }
  }

  std::vector<GroupSet> strays;
  for (const SurfaceTriangle& triangle : triangles) {
    bool is_a_face = false;
    for (const FaceEntry& entry : faces.starting_at(triangle.vertices[0])) {
      if (entry.other_vertices != std::array{triangle.vertices[1], triangle.vertices[2]}) continue;
      GroupSet& surfaces = mesh[entry.face.element()].surfaces[entry.face.face()];
      surfaces = mesh.outline.surfaces.union_of(surfaces, triangle.surfaces);
      is_a_face = true;
    }
    if (!is_a_face) strays.push_back(triangle.surfaces);
  }
  count_faces(mesh, strays);
}

}  // namespace curlew::mesh
