#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "core/immovable.hpp"
#include "parallel/communicator.hpp"

namespace curlew::parallel {

/// Ends this process, with a message, if the ranks stop making progress. MPI would wait for ever for a rank
/// that hangs or died unnoticed, whereas the launcher ends all ranks once one has failed.
class Watchdog : Immovable {
 public:
  explicit Watchdog(const Communicator& ranks);

  /// Requires the next call within `seconds`, if given. Time while the job is suspended does not count.
  void expect_within(std::optional<double> seconds);

 private:
  void watch(const std::stop_token& stop);

  int rank_;
  std::mutex mutex_;
  std::condition_variable_any closing_;
  std::optional<double> allowed_;
  double waited_ = 0;
  std::jthread thread_;  // last, so that it ends before the others do
};

}  // namespace curlew::parallel
