#pragma once

#include "maxwell/resampler.hpp"
#include "maxwell/solver.hpp"

namespace curlew {

/// A copy of one rank's fields on the host, which another thread may read while the solver goes on.
class Snapshot : Immovable {
 public:
  explicit Snapshot(const Solver& solver);
  ~Snapshot();

  /// Queues the copy.
  void capture();
  /// Returns when the copy has arrived.
  void wait() const { arrived_->synchronize(); }

  ElementFields read(LocalElement element) const;

 private:
  struct Copy;

  const Solver* solver_;
  std::unique_ptr<Copy> copy_;
  std::unique_ptr<Event> arrived_;
};

}  // namespace curlew
