#include "core/box_tree.hpp"

namespace curlew {

BoxTree::BoxTree(const std::vector<Bounds>& boxes) {
  std::vector<Branch> leaves;
  leaves.reserve(boxes.size());
  for (const Bounds& box : boxes) leaves.push_back({box, 1, static_cast<int>(leaves.size())});
  if (!leaves.empty()) grow(leaves.begin(), leaves.end());
}

void BoxTree::grow(std::vector<Branch>::iterator first, std::vector<Branch>::iterator last) {
  Bounds all;
  for (auto leaf = first; leaf != last; ++leaf) {
    all.include(leaf->bounds.min);
    all.include(leaf->bounds.max);
  }
  const auto leaves = static_cast<int>(last - first);
  branches_.push_back({all, 2 * leaves - 1, first->box});
  if (leaves == 1) return;

  int axis = 0;
  while (axis < 2 && all.max[axis] - all.min[axis] < all.longest_side()) ++axis;
  const auto middle = first + leaves / 2;
  std::nth_element(first, middle, last, [&](const Branch& a, const Branch& b) {
    return a.bounds.min[axis] + a.bounds.max[axis] < b.bounds.min[axis] + b.bounds.max[axis];
  });
  grow(first, middle);
  grow(middle, last);
}

}  // namespace curlew
