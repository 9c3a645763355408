#pragma once

#include "mesh/mesh_part.hpp"

namespace curlew {

/// How one rank's halo is laid out. After the slot of zeros come the faces of other ranks, those from across
/// periodic pairs, and last the terms' ghosts.
class HaloSlots {
 public:
  explicit HaloSlots(const MeshPart& part)
      : first_wrapped_(of_shared(static_cast<int>(part.shared_faces.size()))),
        first_ghost_(of_wrapped(static_cast<int>(part.wrapped_faces.size()))) {}

  static constexpr int of_shared(int index) { return 1 + index; }
  int of_wrapped(int index) const { return first_wrapped_ + index; }
  int first_ghost() const { return first_ghost_; }

 private:
  int first_wrapped_;
  int first_ghost_;
};

}  // namespace curlew
