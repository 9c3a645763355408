#pragma once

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
    for (std::ptrdiff_t offset = 0; offset < bytes && size_ < capacity; offset += line_bytes) {
      lines_[size_++] = start + offset;
    }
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
  static constexpr int line_bytes = 64;
  static constexpr int capacity = 1024;

  std::array<const char*, capacity> lines_;
  int size_ = 0;
};

}  // namespace curlew::cpu
