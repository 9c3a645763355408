#pragma once

#include <span>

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

  /// An element's fields at its nodes, in SI.
  void read(LocalElement element, std::span<EH<double>> values) const;

 private:
  struct Copy;

  const Solver* solver_;
  std::unique_ptr<Copy> copy_;
  std::unique_ptr<Event> arrived_;
};

}  // namespace curlew
