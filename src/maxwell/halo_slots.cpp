#include "maxwell/halo_slots.hpp"

#include <utility>

namespace curlew {

HaloSlots::HaloSlots(const MeshPart& part)
    : incoming_places_(part.shared_faces.size()),
      outgoing_places_(part.shared_faces.size()),
      shares_(part.levels.size()),
      wrapped_count_(static_cast<int>(part.wrapped_faces.size())) {
  int first = 0;
  for (const HaloPeer& peer : part.peers) {
    HaloShare share{};
    for (int level = 0; level < part.outline.level_count(); ++level) {
      for (int index = first; index < first + peer.faces; ++index) {
        const LocalFace& face = part.shared_faces[index].own;
        if (part[face.element].level == level) outgoing_places_[index] = first + share.outgoing++;
        if (std::cmp_equal(part.beyond(face).level, level)) {
          incoming_places_[index] = first + share.incoming++;
        }
      }
      shares_[level].push_back(share);
    }
    first += peer.faces;
  }
}

}  // namespace curlew
