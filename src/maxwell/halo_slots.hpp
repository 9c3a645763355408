#pragma once

#include "maxwell/discretisation.hpp"

namespace curlew {

/// How one rank's halo is laid out. After the slot of zeros come the faces of other ranks, those from across
/// periodic pairs, and the ghosts: faces beyond which a term says what the fields are.
class HaloSlots {
 public:
  explicit HaloSlots(const Discretisation& space);

  static constexpr int of_shared(int index) { return 1 + index; }
  int of_wrapped(int index) const { return first_wrapped_ + index; }
  int of_ghost(int index) const { return first_ghost_ + index; }
  int count() const { return of_ghost(static_cast<int>(ghosts_.size())); }

  const std::vector<LocalFace>& ghosts() const { return ghosts_; }

 private:
  int first_wrapped_;
  int first_ghost_;
  std::vector<LocalFace> ghosts_;
};

}  // namespace curlew
