#pragma once

#include "dg/space/discretisation.hpp"

namespace curlew::dg {

/// The elements of one LTS level, which are consecutive both in their numbers and in their slots.
struct LevelItems {
  LevelItems(const Discretisation& space, int level, int rows)
      : items{space.part.levels[level].end - space.part.levels[level].begin, rows},
        first_element(space.part.levels[level].begin),
        first_slot(space.tiling.first_slot(level)) {}

  /// Where its items start in an array for all slots.
  std::int64_t offset() const { return items.number(first_slot, 0); }

  kernels::NodeItems items;
  int first_element, first_slot;
};

}  // namespace curlew::dg
