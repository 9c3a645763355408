#include "maxwell/halo_slots.hpp"

namespace curlew {

HaloSlots::HaloSlots(const Discretisation& space)
    : first_wrapped_(of_shared(static_cast<int>(space.part.shared_faces.size()))),
      first_ghost_(of_wrapped(static_cast<int>(space.part.wrapped_faces.size()))) {
  for (int element = 0; element < space.part.size(); ++element) {
    for (int face = 0; face < faces_per_element; ++face) {
      const std::optional<Boundary>& boundary =
          space.media.boundary(space.part.elements[element].faces[face].surfaces);
      if (boundary && boundary->type == BoundaryType::impedance) {
        ghosts_.push_back({LocalElement{element}, face});
      }
    }
  }
}

}  // namespace curlew
