#pragma once

#include <vector>

#include "mesh/partition/mesh_part.hpp"

namespace curlew::dg {

/// Maps a rank's elements to slots in the kernels' tiles. Each LTS level is padded to whole tiles with idle
/// slots, whose fields stay zero. With one level, an element's slot is its number.
class Tiling {
 public:
  explicit Tiling(const mesh::MeshPart& part);

  int slot_count() const { return first_slots_.back(); }
  /// The first slot of a level. For the level after the last, it is the slot count.
  int first_slot(int level) const { return first_slots_[level]; }

  int slot(int element) const;
  int slot(mesh::LocalElement element) const { return slot(element.value()); }
  std::vector<int> slots(std::vector<int> elements) const;

  /// Null for an idle slot.
  const mesh::PartElement* element_in(int slot) const;

 private:
  const mesh::MeshPart* part_;
  std::vector<int> first_slots_{0};
};

}  // namespace curlew::dg
