#pragma once

#include <vector>

#include "core/bounds.hpp"

namespace curlew {

/// A bounding volume hierarchy (BVH), which finds the boxes that hold a point in logarithmic time.
class BoxTree {
 public:
  /// A node of the tree. Nodes are stored depth first, so each is followed by its subtree.
  struct alignas(16) Branch {
    Bounds bounds;
    int size;  ///< the number of nodes in the subtree, including this one
    int box;   ///< in a leaf, the index of its box
  };

  BoxTree() = default;
  explicit BoxTree(const std::vector<Bounds>& boxes);

  const std::vector<Branch>& branches() const { return branches_; }

  /// Calls `visit` with the number of each box that holds the point.
  template <class Visit>
  void for_each_around(const Point& point, const Visit& visit) const {
    for (std::size_t i = 0; i < branches_.size();) {
      const Branch& branch = branches_[i];
      const bool is_inside = branch.bounds.contains(point);
      if (is_inside && branch.size == 1) visit(branch.box);
      i += is_inside ? 1 : branch.size;
    }
  }

 private:
  void grow(std::vector<Branch>::iterator first, std::vector<Branch>::iterator last);

  std::vector<Branch> branches_;
};

}  // namespace curlew
