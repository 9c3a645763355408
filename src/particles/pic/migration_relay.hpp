#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "device/buffer.hpp"
#include "parallel/abandon.hpp"
#include "parallel/communicator.hpp"
#include "particles/push/migration_view.hpp"

namespace curlew::particles {

/// Carries the windows of the migration kernel between nodes. A thread sends them by MPI as the kernel fills
/// them, as NCCL's own thread does for the halo. NCCL itself needs each message's size, and the number of
/// rounds, before the push has run.
class MigrationRelay : Immovable {
 public:
  /// It is collective, and needs MPI_THREAD_MULTIPLE.
  MigrationRelay(device::Device& device, const parallel::Communicator& ranks,
                 const std::vector<int>& neighbours);
  ~MigrationRelay();

  MigrationWindow* outbox(std::size_t neighbour) const { return &windows_.data()[2 * neighbour]; }
  MigrationWindow* inbox(std::size_t neighbour) const { return outbox(neighbour) + 1; }
  parallel::PeerFlag* abandoned() const { return abandoned_.data(); }

  /// Announces a launch of the kernel.
  void expect_migration();

 private:
  void serve(const std::stop_token& stop);
  /// Returns whether any rank had leavers.
  bool relay_round(const std::stop_token& stop);

  device::Device& device_;
  parallel::Communicator users_;  // the ranks that have neighbours
  std::vector<int> neighbours_;   // among those
  device::Buffer<MigrationWindow> windows_;
  device::Buffer<parallel::PeerFlag> abandoned_;
  parallel::WaitRelease release_{[this] { parallel::publish(*abandoned(), 1); }};
  parallel::PeerFlag round_ = 0;

  std::mutex mutex_;
  std::condition_variable_any announced_;
  std::int64_t expected_ = 0;
  std::jthread thread_;
};

}  // namespace curlew::particles
