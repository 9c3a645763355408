#include "dg/halo/halo_slots.hpp"

#include <utility>

namespace curlew::dg {

HaloSlots::HaloSlots(const mesh::MeshPart& part)
    : incoming_places_(part.shared_faces.size()),
      outgoing_places_(part.shared_faces.size()),
      shares_(part.levels.size()),
      wrapped_count_(static_cast<int>(part.wrapped_faces.size())) {
  int first = 0;
  for (const parallel::HaloPeer& peer : part.peers) {
    parallel::HaloShare share{};
    for (int level = 0; level < part.outline.level_count(); ++level) {
      for (int index = first; index < first + peer.faces; ++index) {
        const mesh::LocalFace& face = part.shared_faces[index].own;
        if (part[face.element].level == level) outgoing_places_[index] = first + share.outgoing++;
        if (std::cmp_equal(part.neighbour(face).level, level)) {
          incoming_places_[index] = first + share.incoming++;
        }
      }
      shares_[level].push_back(share);
    }
    first += peer.faces;
  }
}

}  // namespace curlew::dg
