#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace curlew::cpu {

/// Memory that will soon be needed. The matrix products ask for it a line at a time, so that it arrives while
/// they work. Asking for it all at once would only make the processor wait earlier.
class PrefetchQueue {
 public:
  /// What does not fit is left out.
  void add(const void* first, std::ptrdiff_t bytes) {
    const char* const start = static_cast<const char*>(first);
    const std::ptrdiff_t count = std::min((bytes + line_bytes - 1) / line_bytes, capacity - size_);
    for (std::ptrdiff_t i = 0; i < count; ++i) lines_[size_ + i] = start + i * line_bytes;
    size_ += count;
  }

  /// A copy of the place in the queue, which a loop can keep in registers.
  struct Cursor {
    const char* const* next;
    const char* const* end;

    [[gnu::always_inline]] void advance() {
      if (next != end) __builtin_prefetch(*next++, 0, 2);
    }
  };

  Cursor cursor() const { return {lines_.data(), lines_.data() + size_}; }

 private:
  static constexpr std::ptrdiff_t line_bytes = 64;
  static constexpr std::ptrdiff_t capacity = 1024;

  std::array<const char*, capacity> lines_;
  std::ptrdiff_t size_ = 0;
};

}  // namespace curlew::cpu
