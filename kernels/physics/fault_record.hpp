#pragma once

#include <cstdint>

#include "physics/operator_view.hpp"

#ifndef __CUDA_ARCH__
#include <atomic>
#endif

namespace curlew::kernels {

/// Adds 0 to `taint` if all six values are finite, and NaN otherwise. The sum cannot overflow.
template <class T>
CURLEW_HOST_DEVICE T add_taint(T taint, const EH<T>& q) {
  const T zero{};
  return taint + zero * q.E.x + zero * q.E.y + zero * q.E.z + zero * q.H.x + zero * q.H.y + zero * q.H.z;
}

/// Records the stage and element where the fields first become NaN or infinite. The update kernel must do
/// this itself: a NaN spreads by one element per stage, so a later search would find it everywhere.
struct FaultRecord {
  using Word = unsigned long long;
  static constexpr Word none = ~Word{0};

  Word* earliest;
  std::int64_t stage;  ///< counted from the start of the run

  CURLEW_HOST_DEVICE void report(int element) const {
    const Word word = static_cast<Word>(stage) * FaceLink::most_elements + element;
#ifdef __CUDA_ARCH__
    atomicMin(earliest, word);
#else
    const std::atomic_ref<Word> shared(*earliest);
    Word seen = shared.load();
    while (word < seen && !shared.compare_exchange_weak(seen, word)) {
    }
#endif
  }

  static std::int64_t stage_of(Word word) {
    return static_cast<std::int64_t>(word / FaceLink::most_elements);
  }
  static int element_of(Word word) { return static_cast<int>(word % FaceLink::most_elements); }
};

}  // namespace curlew::kernels
