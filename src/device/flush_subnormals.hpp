#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "core/immovable.hpp"

namespace curlew::device {

/// Treats subnormal numbers as zero while it lives. The far tail of a pulse is full of them, and many
/// processors take a hundred times as long over each.
class FlushSubnormals : Immovable {
#ifdef __SSE2__
 public:
  FlushSubnormals() { _mm_setcsr(saved_ | flush_results | flush_operands); }
  ~FlushSubnormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned flush_results = 0x8000;
  static constexpr unsigned flush_operands = 0x0040;
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace curlew::device
