#pragma once

#include <vector>

#include "mesh/partition/mesh_part.hpp"

namespace curlew::dg {

/// How one rank's halo is laid out. After the slot of zeros come the faces of other ranks, those from across
/// periodic pairs, and last the ghosts. A peer's faces travel in the order of their senders' time levels, so
/// that those which are due come first.
class HaloSlots {
 public:
  static constexpr int first_shared = 1;

  explicit HaloSlots(const mesh::MeshPart& part);

  /// The slot in which the far side of a shared face arrives.
  int of_shared(int index) const { return first_shared + incoming_places_[index]; }
  /// The place from which its near side leaves.
  int outgoing_place(int index) const { return outgoing_places_[index]; }
  int of_wrapped(int index) const { return first_shared + static_cast<int>(incoming_places_.size()) + index; }
  int first_ghost() const { return of_wrapped(wrapped_count_); }

  /// For each peer, the faces whose senders are on this level or a finer one.
  const std::vector<parallel::HaloShare>& shares_up_to(int level) const { return shares_[level]; }

 private:
  std::vector<int> incoming_places_, outgoing_places_;
  std::vector<std::vector<parallel::HaloShare>> shares_;
  int wrapped_count_;
};

}  // namespace curlew::dg
