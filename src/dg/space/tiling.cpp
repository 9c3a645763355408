#include "dg/space/tiling.hpp"

#include <algorithm>

#include "physics/field_layout.hpp"

namespace curlew::dg {

Tiling::Tiling(const mesh::MeshPart& part) : part_(&part) {
  for (const mesh::LevelRun& run : part.levels) {
    first_slots_.push_back(first_slots_.back() + padded_to(kernels::tile_size, run.end - run.begin));
  }
}

int Tiling::slot(int element) const {
  const int level = part_->elements[element].level;
  return first_slots_[level] + element - part_->levels[level].begin;
}

std::vector<int> Tiling::slots(std::vector<int> elements) const {
  for (int& element : elements) element = slot(element);
  return elements;
}

const mesh::PartElement* Tiling::element_in(int slot) const {
  const auto level =
      std::upper_bound(first_slots_.begin(), first_slots_.end(), slot) - first_slots_.begin() - 1;
  const mesh::LevelRun& run = part_->levels[level];
  const int element = run.begin + slot - first_slots_[level];
  return element < run.end ? &part_->elements[element] : nullptr;
}

}  // namespace curlew::dg
