#pragma once

#include <vector>

#include "mesh/topology/mesh.hpp"
#include "mesh/topology/triangle.hpp"

namespace curlew::mesh {

struct LocalFace {
  LocalElement element;
  int face;
};

/// A face whose fields are read from another rank, or across a periodic pair.
struct SentFace {
  LocalFace own;
  CornerOrder corner_order;  ///< in the order of the face that reads it
};

/// A rank that shares faces with this one. Both list those faces in the same order.
struct HaloPeer {
  int rank;
  int faces;
};

/// The neighbour across one face of a rank's element. `wrapped` is a periodic neighbour on the same rank.
struct FaceNeighbour {
  enum class Kind : std::uint8_t { nothing, own_element, other_rank, wrapped };

  Kind kind;
  std::uint8_t face;   ///< the neighbour's face
  std::uint8_t level;  ///< the neighbour's LTS level
  std::int32_t index;  ///< the neighbour's local index, or this face's among the shared or wrapped faces
  GroupSet regions;    ///< the neighbour's regions
  GroupSet surfaces;   ///< the surfaces that the face lies on
};

struct PartElement {
  Corners corners;                       ///< in metres
  std::array<std::int32_t, 4> vertices;  ///< global indices; periodic copies of a vertex share one
  ElementTag tag;
  GlobalElement number;
  GroupSet regions;
  std::int32_t curved_shape;  ///< its index in MeshPart::curved_shapes, or -1
  std::int32_t level;         ///< its LTS level
  std::array<FaceNeighbour, faces_per_element> faces;
  MediumFactors factors;
};

/// One LTS level's elements on a rank. The interior ones come first, and then those that touch other ranks.
struct LevelRun {
  int begin, partition_boundary, end;
};

/// One rank's share of the mesh. It may be empty.
struct MeshPart {
  MeshOutline outline;
  /// Sorted by LTS level. In each level, the interior elements precede those on the partition boundary.
  /// General elements (curved, corrected or in a general region) end the interior and begin the boundary, so
  /// they are contiguous. Each of these runs follows a space-filling curve.
  std::vector<PartElement> elements;
  std::vector<element::CurvedShape> curved_shapes;
  std::vector<LevelRun> levels;
  std::vector<HaloPeer> peers;
  /// Grouped by peer, in an order that both ranks agree on.
  std::vector<SentFace> shared_faces;
  /// Periodic faces whose partners are on this rank too.
  std::vector<SentFace> wrapped_faces;

  const PartElement& operator[](LocalElement element) const { return elements[element.value()]; }
  const FaceNeighbour& neighbour(const LocalFace& face) const {
    return (*this)[face.element].faces[face.face];
  }
  /// The face as a triangle with the element's outward normal.
  Triangle triangle(const LocalFace& face) const {
    return Triangle::of_face((*this)[face.element].corners, face.face);
  }
  /// The same face from its other side, which must be on this rank.
  LocalFace other_side(const LocalFace& face) const {
    return {LocalElement{neighbour(face).index}, neighbour(face).face};
  }
  int size() const { return static_cast<int>(elements.size()); }
  bool has_corrected_elements() const {
    return std::ranges::any_of(elements, [](const PartElement& each) { return !each.factors.are_one(); });
  }

  element::Shape shape(const PartElement& element) const {
    return {element.corners, element.curved_shape < 0 ? nullptr : &curved_shapes[element.curved_shape]};
  }

  friend void serialize(auto& archive, MeshPart& own) {
    archive(own.outline, own.elements, own.curved_shapes, own.levels, own.peers, own.shared_faces,
            own.wrapped_faces);
  }
};

/// Groups elements or faces by LTS level. `element_of` gives the index of an item's element.
template <class Item>
std::map<int, std::vector<Item>> by_level(const MeshPart& part, const std::vector<Item>& items,
                                          const auto& element_of) {
  std::map<int, std::vector<Item>> groups;
  for (const Item& item : items) groups[part.elements[element_of(item)].level].push_back(item);
  return groups;
}

/// The faces for which `is_wanted(element, neighbour)` is true.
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

}  // namespace curlew::mesh
