#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "core/immovable.hpp"

namespace curlew::io {

/// Runs jobs in order on its own thread. After one has thrown, the rest are dropped. The destructor waits for
/// the running job, and drops the others.
class BackgroundWorker : Immovable {
 public:
  void submit(std::function<void()> job);

  /// Returns once `count` jobs are done, or one has failed.
  void wait_for(std::int64_t count);
  /// The number of finished jobs. Rethrows a job's exception.
  std::int64_t finished();

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::function<void()>> jobs_;
  std::int64_t finished_ = 0;
  std::exception_ptr fault_;
  // Last, so that it ends before the others do.
  std::jthread thread_{[this](const std::stop_token& stop) { work(stop); }};
};

}  // namespace curlew::io
