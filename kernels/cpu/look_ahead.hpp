#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace curlew::kernels::cpu {

/// A software prefetch queue for later tiles. A tile issues a few cache lines at a time as it works, since
/// issuing them all at once would stall the processor.
class LookAhead {
 public:
  /// Queues three contiguous ranges of `bytes` each, a whole number of cache lines.
  void set_runs(const std::array<const void*, 3>& starts, std::size_t bytes) {
    runs_ = starts;
    run_lines_ = bytes / line_bytes;
  }

  /// Queues a short range. It is assumed to start late in a cache line, so that the trip count depends only
  /// on its size. Lines beyond the queue's capacity are dropped.
  void add(const void* first, std::size_t bytes) {
    constexpr std::size_t latest_start = line_bytes - 16;
    const std::size_t count =
        std::min((latest_start + bytes + line_bytes - 1) / line_bytes, capacity - size_);
    for (std::size_t i = 0; i < count; ++i) lines_[size_ + i] = line_of(first, i);
    size_ += count;
  }

  [[gnu::always_inline]] void advance() {
    if (done_ < run_lines_) {
      for (const void* run : runs_) fetch(line_of(run, done_));
    }
    if (done_ < size_) fetch(lines_[done_]);
    ++done_;
  }

  void finish() {
    while (done_ < std::max(run_lines_, size_)) advance();
  }

 private:
  static constexpr std::size_t line_bytes = 64;
  static constexpr std::size_t capacity = 1024;

  static const void* line_of(const void* first, std::size_t line) {
    return static_cast<const char*>(first) + line * line_bytes;
  }
  /// Prefetches into L2, since L1 is full of the current tile.
  [[gnu::always_inline]] static void fetch(const void* line) { __builtin_prefetch(line, 0, 2); }

  std::size_t done_ = 0;
  std::size_t run_lines_ = 0;
  std::size_t size_ = 0;
  std::array<const void*, 3> runs_{};
  std::array<const void*, capacity> lines_;
};

}  // namespace curlew::kernels::cpu
