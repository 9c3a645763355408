#pragma once

#include <algorithm>
#include <vector>

#include "mesh/partition/mesh_part.hpp"
#include "physics/field_layout.hpp"

namespace curlew::dg {

/// Maps a rank's elements to slots in the kernels' tiles. Each LTS level is padded to whole tiles with idle
/// slots, whose fields stay zero. With one level, an element's slot is its number.
class Tiling {
 public:
  explicit Tiling(const mesh::MeshPart& part) : part_(&part) {
    for (const mesh::LevelRun& run : part.levels) {
      first_slots_.push_back(first_slots_.back() + padded_to(kernels::tile_size, run.end - run.begin));
    }
  }

  int slot_count() const { return first_slots_.back(); }
  /// The first slot of a level. For the level after the last, it is the slot count.
  int first_slot(int level) const { return first_slots_[level]; }

  int slot(int element) const {
    const int level = part_->elements[element].level;
    return first_slots_[level] + element - part_->levels[level].begin;
  }
  int slot(mesh::LocalElement element) const { return slot(element.value()); }
  std::vector<int> slots(std::vector<int> elements) const {
    for (int& element : elements) element = slot(element);
    return elements;
  }

  /// Null for an idle slot.
  const mesh::PartElement* element_in(int slot) const {
    const auto level = std::ranges::upper_bound(first_slots_, slot) - first_slots_.begin() - 1;
    const mesh::LevelRun& run = part_->levels[level];
    const int element = run.begin + slot - first_slots_[level];
    return element < run.end ? &part_->elements[element] : nullptr;
  }

 private:
  const mesh::MeshPart* part_;
  std::vector<int> first_slots_{0};
};

}  // namespace curlew::dg
