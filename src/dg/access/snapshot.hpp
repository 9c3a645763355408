#pragma once

#include "dg/access/resampler.hpp"
#include "dg/time/solver.hpp"

namespace curlew::dg {

/// A copy of one rank's fields on the host, which another thread may read while the solver goes on.
class Snapshot : Immovable {
 public:
  explicit Snapshot(const Solver& solver);

  /// Queues the copy.
  void capture();
  /// Returns when the copy has arrived.
  void wait() const { arrived_->synchronize(); }

  ElementFields read(mesh::LocalElement element) const;

 private:
  const Solver* solver_;
  kernels::FieldLayout layout_{};
  std::variant<device::Buffer<float>, device::Buffer<double>> values_;
  std::unique_ptr<device::Event> arrived_;
};

}  // namespace curlew::dg
