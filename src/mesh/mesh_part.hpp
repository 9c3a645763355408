#pragma once

#include <vector>

#include "mesh/mesh.hpp"
#include "mesh/triangle.hpp"
#include "parallel/halo_messages.hpp"

namespace curlew {

struct LocalFace {
  LocalElement element;
  int face;
};

/// A face whose fields an element on another rank, or across a periodic pair, reads.
struct SentFace {
  LocalFace own;
  CornerOrder corner_order;  ///< as the reader's face has it
};

/// What lies beyond one face of a rank's element.
struct Beyond {
  enum class Kind : std::uint8_t { nothing, own_element, other_rank, wrapped };

  Kind kind;
  std::uint8_t face;   ///< of the element beyond
  std::uint8_t level;  ///< likewise
  std::int32_t index;  ///< that element's local number, or this face's place among the shared or wrapped ones
  GroupSet regions;    ///< of the element beyond
  GroupSet surfaces;   ///< that the face lies on
};

struct PartElement {
  Corners corners;                       ///< in metres
  std::array<std::int32_t, 4> vertices;  ///< in the whole mesh; periodic copies of one share a number
  ElementTag tag;
  GlobalElement number;
  GroupSet regions;
  std::int32_t curved_shape;  ///< its place among the part's, or -1
  std::int32_t level;         ///< of time steps
  std::array<Beyond, faces_per_element> faces;
};

/// Where the elements of one time level are among a rank's.
struct LevelRun {
  int begin, rim, end;
};

/// One rank's share of the mesh. It may be empty.
struct MeshPart {
  MeshOutline outline;
  /// Level after level. In each, first the interior, then the rim, whose elements touch another rank. The
  /// curved elements and those of
  /// general regions end the one and begin the other. Each of these runs follows a space-filling curve.
  std::vector<PartElement> elements;
  std::vector<CurvedShape> curved_shapes;
  std::vector<LevelRun> levels;
  std::vector<HaloPeer> peers;
  /// Peer after peer, in an order that each peer shares.
  std::vector<SentFace> shared_faces;
  /// Periodic faces whose partners are on this rank too.
  std::vector<SentFace> wrapped_faces;

  const PartElement& operator[](LocalElement element) const { return elements[element.value()]; }
  const Beyond& beyond(const LocalFace& face) const { return (*this)[face.element].faces[face.face]; }
  /// With the element's outward normal.
  Triangle triangle(const LocalFace& face) const {
    return Triangle::of_face((*this)[face.element].corners, face.face);
  }
  /// The same face from its other side, which must be on this rank.
  LocalFace other_side(const LocalFace& face) const {
    return {LocalElement{beyond(face).index}, beyond(face).face};
  }
  int size() const { return static_cast<int>(elements.size()); }

  Shape shape(const PartElement& element) const {
    return {element.corners, element.curved_shape < 0 ? nullptr : &curved_shapes[element.curved_shape]};
  }

  void visit(auto& archive) {
    archive(outline, elements, curved_shapes, levels, peers, shared_faces, wrapped_faces);
  }
};

/// Elements or faces, by their time level. `element_of` gives the number of an item's element.
template <class Item>
std::map<int, std::vector<Item>> by_level(const MeshPart& part, const std::vector<Item>& items,
                                          const auto& element_of) {
  std::map<int, std::vector<Item>> groups;
  for (const Item& item : items) groups[part.elements[element_of(item)].level].push_back(item);
  return groups;
}

/// Those for which `is_wanted(element, what is beyond)`.
std::vector<LocalFace> faces_where(const MeshPart& part, const auto& is_wanted) {
  std::vector<LocalFace> faces;
  for (int index = 0; index < part.size(); ++index) {
    const PartElement& element = part.elements[index];
    for (int face = 0; face < faces_per_element; ++face) {
      if (is_wanted(element, element.faces[face])) faces.push_back({LocalElement{index}, face});
    }
  }
  return faces;
}

}  // namespace curlew
