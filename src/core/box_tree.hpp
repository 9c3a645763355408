#pragma once

#include <vector>

#include "core/bounds.hpp"

namespace curlew {

/// Finds which of many boxes hold a point, in a time that grows with the logarithm of their number.
class BoxTree {
 public:
  /// Each is followed by its own branches.
  struct alignas(16) Branch {
    Bounds bounds;
    int size;  ///< counting itself
    int box;   ///< of a leaf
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
