#include "io/files/background_worker.hpp"

namespace curlew::io {

void BackgroundWorker::submit(std::function<void()> job) {
  const std::scoped_lock lock(mutex_);
  jobs_.push_back(std::move(job));
  changed_.notify_all();
}

void BackgroundWorker::wait_for(std::int64_t count) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return finished_ >= count || fault_; });
}

std::int64_t BackgroundWorker::finished() {
  const std::scoped_lock lock(mutex_);
  if (fault_) std::rethrow_exception(fault_);
  return finished_;
}

void BackgroundWorker::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!fault_) {
    changed_.wait(lock, stop, [&] { return !jobs_.empty(); });
    if (stop.stop_requested()) return;
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    try {
      job();
      lock.lock();
      ++finished_;
    } catch (...) {
      lock.lock();
      fault_ = std::current_exception();
    }
    changed_.notify_all();
  }
}

}  // namespace curlew::io
