#pragma once

#include "dg/time/solver.hpp"

namespace curlew::dg {

/// Advances only the elements near a range of z, on a swept mesh. Nothing outruns light, so the fields in a
/// range that moves at c owe nothing to the elements that it has left.
class MovingWindow {
 public:
  /// The solver must outlive it.
  explicit MovingWindow(Solver& solver);

  /// In metres. It does not communicate.
  void cover(double low, double high) const;

 private:
  struct Reach {
    double low = Bounds::infinity, high = -Bounds::infinity;
  };

  Solver* solver_;
  std::vector<Reach> reaches_;  // of each tile
};

}  // namespace curlew::dg
