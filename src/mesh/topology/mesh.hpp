#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/bounds.hpp"
#include "core/tetrahedron.hpp"
#include "element/shape.hpp"
#include "mesh/topology/groups.hpp"
#include "mesh/topology/medium_factors.hpp"

namespace curlew::mesh {

/// An element's number in the mesh file, which is what a user can look up.
using ElementTag = Index<struct ElementTagKind, std::int64_t>;
/// An element's index in the whole mesh, the same on any number of ranks.
using GlobalElement = Index<struct GlobalElementKind, std::int32_t>;
/// An element's index on its rank.
using LocalElement = Index<struct LocalElementKind, std::int32_t>;

/// A face of an element of the whole mesh, or none.
class GlobalFace {
 public:
  static constexpr std::int64_t most_elements = (std::int64_t{1} << 29) - 1;

  GlobalFace() = default;
  GlobalFace(GlobalElement element, int face) : code_(faces_per_element * element.value() + face) {}

  bool exists() const { return code_ >= 0; }
  GlobalElement element() const { return GlobalElement{code_ / faces_per_element}; }
  int face() const { return code_ % faces_per_element; }
  auto operator<=>(const GlobalFace&) const = default;

 private:
  std::int32_t code_ = -1;
};

struct Tetrahedron {
  /// Ascending, so that the nodes of adjoining faces match without a search. The Jacobian has either sign.
  std::array<std::int32_t, 4> vertices;
  ElementTag tag;
  GroupSet regions;
  std::int32_t curved_shape = -1;  ///< its index in Mesh::curved_shapes, or -1 if it is affine
  std::array<GlobalFace, faces_per_element> neighbours{};
  std::array<GroupSet, faces_per_element> surfaces{};
};

/// How many faces lie on one set of surfaces.
struct FaceCounts {
  std::int64_t outer = 0;
  std::int64_t interior = 0;
  std::int64_t stray = 0;  ///< listed in the file, but not a face of any tetrahedron

  FaceCounts& operator+=(const FaceCounts& other) {
    return *this = {outer + other.outer, interior + other.interior, stray + other.stray};
  }
};

/// What every rank knows about the whole mesh.
struct MeshOutline {
  std::string source;
  std::int64_t element_count = 0;
  int geometry_order = 1;  ///< the highest of any element that is really curved
  Bounds bounds;           ///< in metres
  Groups regions;
  Groups surfaces;
  std::vector<std::int64_t> elements_in_set;
  std::vector<FaceCounts> faces_in_set;
  /// Element counts by LTS level, if there are several. Each level's step is twice the previous one's.
  std::vector<std::int64_t> elements_in_level;
  /// Whether only the elements in a window advance, which moves along z. Their order and the partition suit
  /// that.
  bool is_swept = false;

  int level_count() const { return std::max(1, static_cast<int>(elements_in_level.size())); }

  friend void serialize(auto& archive, MeshOutline& own) {
    archive(own.source, own.element_count, own.geometry_order, own.bounds, own.regions, own.surfaces,
            own.elements_in_set, own.faces_in_set, own.elements_in_level, own.is_swept);
  }
};

/// Corner k of a face is matched by corner `order[k]` of the face beyond it.
using CornerOrder = std::array<int, 3>;
inline constexpr CornerOrder same_corner_order{0, 1, 2};

/// A boundary face that touches another element without being connected to it.
struct UnjoinedFace {
  GlobalFace face;
  GlobalElement behind;
  Point position;  ///< where the two meet, in metres
};

/// A whole mesh, checked and connected. Only the rank that partitions holds one.
struct Mesh {
  MeshOutline outline;
  std::vector<Point> vertices;  ///< in metres
  std::vector<Tetrahedron> tetrahedra;
  std::vector<element::CurvedShape> curved_shapes;  ///< each with its corners in its element's order
  std::int64_t left_handed_count = 0;               ///< as the file listed them
  std::vector<UnjoinedFace> unjoined_faces;
  /// The faces of periodic pairs, with the order of their partners' corners.
  std::map<GlobalFace, CornerOrder> periodic_faces;
  /// Regions whose elements use the same kernel as curved ones, and so are stored next to them.
  std::vector<GroupSet> general_regions;
  /// The same for those with a PML or currents.
  std::vector<GroupSet> regions_with_terms;
  /// The elements that the edge correction or a sheet's thickness has changed. They use that kernel too.
  std::map<GlobalElement, MediumFactors> corrected;
  /// Partition constraints: pairs of elements that must share a rank and an LTS level.
  std::vector<std::array<GlobalElement, 2>> partition_constraints;
  /// Each element's LTS level, or empty if there is one level. Neighbours differ by at most one.
  std::vector<std::uint8_t> levels;
  /// Each element's relative cost per update, or empty if all cost the same.
  std::vector<float> costs;
  /// The particles in each element, or empty if there are none to balance.
  std::vector<float> particles;
  /// Each element's owner rank, or empty until the mesh is partitioned.
  std::vector<int> owners;

  int level(GlobalElement element) const { return levels.empty() ? 0 : levels[element.value()]; }

  MediumFactors factors(GlobalElement element) const {
    const auto found = corrected.find(element);
    return found == corrected.end() ? MediumFactors{} : found->second;
  }

  /// Sets the levels, and the outline's count of each.
  void set_levels(std::vector<std::uint8_t> all) {
    levels = std::move(all);
    std::vector<std::int64_t>& counts = outline.elements_in_level = {};
    for (const std::uint8_t own : levels) {
      counts.resize(std::max<std::size_t>(counts.size(), own + 1));
      ++counts[own];
    }
  }

  const Tetrahedron& operator[](GlobalElement element) const { return tetrahedra[element.value()]; }
  Tetrahedron& operator[](GlobalElement element) { return tetrahedra[element.value()]; }
  int size() const { return static_cast<int>(tetrahedra.size()); }

  /// Null for an affine element.
  const element::CurvedShape* curved_shape(const Tetrahedron& element) const {
    return element.curved_shape < 0 ? nullptr : &curved_shapes[element.curved_shape];
  }

  Corners corners(const Tetrahedron& element) const {
    const auto& v = element.vertices;
    return {vertices[v[0]], vertices[v[1]], vertices[v[2]], vertices[v[3]]};
  }
  element::Shape shape(const Tetrahedron& element) const { return {corners(element), curved_shape(element)}; }
};

}  // namespace curlew::mesh
