#pragma once

#include <vector>

#include "mesh/mesh.hpp"
#include "parallel/halo_messages.hpp"

namespace curlew {

struct LocalFace {
  LocalElement element;
  int face;
};

/// What lies beyond one face of a rank's element.
struct Beyond {
  enum class Kind : std::uint8_t { nothing, own_element, other_rank };

  Kind kind;
  std::uint8_t face;   ///< of the element beyond
  std::int32_t index;  ///< that element's local number, or this face's place among the shared faces
  GroupSet regions;    ///< of the element beyond
  GroupSet surfaces;   ///< that the face lies on
};

struct PartElement {
  Corners corners;  ///< in metres
  ElementTag tag;
  GlobalElement number;
  GroupSet regions;
  std::array<Beyond, faces_per_element> faces;
};

/// One rank's share of the mesh. It may be empty.
struct MeshPart {
  MeshOutline outline;
  /// First the interior, then the rim, whose elements touch another rank. Each follows a space-filling curve.
  std::vector<PartElement> elements;
  int interior_count = 0;
  std::vector<HaloPeer> peers;
  /// Peer after peer, in an order that each peer shares.
  std::vector<LocalFace> shared_faces;

  const PartElement& operator[](LocalElement element) const { return elements[element.value()]; }
  int size() const { return static_cast<int>(elements.size()); }

  void visit(auto& archive) { archive(outline, elements, interior_count, peers, shared_faces); }
};

}  // namespace curlew
