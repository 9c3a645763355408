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
  std::array<Beyond, faces_per_element> faces;
};

/// One rank's share of the mesh. It may be empty.
struct MeshPart {
  MeshOutline outline;
  /// First the interior, then the rim, whose elements touch another rank. The curved elements and those of
  /// general regions end the one and begin the other. Each of the four runs follows a space-filling curve.
  std::vector<PartElement> elements;
  std::vector<CurvedShape> curved_shapes;
  int interior_count = 0;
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
    archive(outline, elements, curved_shapes, interior_count, peers, shared_faces, wrapped_faces);
  }
};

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
