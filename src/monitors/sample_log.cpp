#include "monitors/sample_log.hpp"

#include <algorithm>
#include <utility>

namespace curlew::monitors {

/// The queue of steps runs dry once in so many rows.
constexpr int most_waiting_rows = 128;

SampleLog::SampleLog(const dg::Discretisation& space, int width)
    : space_(&space),
      width_(width),
      shares_(space.device, static_cast<std::size_t>(most_waiting_rows) * width, device::Memory::pinned) {
  std::fill_n(shares_.data(), shares_.size(), 0.0);
}

double* SampleLog::add() {
  if (waiting_ == most_waiting_rows) collect();
  return shares_.data() + std::int64_t{width_} * waiting_++;
}

void SampleLog::collect() {
  if (waiting_ == 0) return;
  space_->device.stream().synchronize();
  const std::int64_t count = std::int64_t{width_} * std::exchange(waiting_, 0);
  rows_.insert(rows_.end(), shares_.data(), shares_.data() + count);
  space_->ranks.sum(std::span(rows_).last(count));
}

void SampleLog::erase(std::int64_t first, std::int64_t end) {
  rows_.erase(rows_.begin() + first * width_, rows_.begin() + end * width_);
}

void SampleLog::serialize(const checkpoint::State& state, const std::string& name) {
  collect();
  state.common(name, rows_);
}

}  // namespace curlew::monitors
