#pragma once

#include <vector>

#include "mesh/mesh.hpp"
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
  int size() const { return static_cast<int>(elements.size()); }

  Shape shape(const PartElement& element) const {
    return {element.corners, element.curved_shape < 0 ? nullptr : &curved_shapes[element.curved_shape]};
  }

  void visit(auto& archive) {
    archive(outline, elements, curved_shapes, interior_count, peers, shared_faces, wrapped_faces);
  }
};

}  // namespace curlew
