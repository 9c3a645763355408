#pragma once

#include <atomic>
#include <cstdint>

#include "core/vec3.hpp"

namespace curlew::kernels {

// The sums must lie in a Buffer. A GPU would otherwise wait for each addition, to learn which memory it was
// for.

CURLEW_HOST_DEVICE void atomic_add(std::int64_t& sum, std::int64_t term) {
#ifdef __CUDA_ARCH__
  asm volatile("red.global.add.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(&sum)), "l"(term));
#else
  std::atomic_ref(sum).fetch_add(term, std::memory_order_relaxed);
#endif
}

CURLEW_HOST_DEVICE void atomic_add(double& sum, double term) {
#ifdef __CUDA_ARCH__
  asm volatile("red.global.add.f64 [%0], %1;" ::"l"(__cvta_generic_to_global(&sum)), "d"(term));
#else
  std::atomic_ref(sum).fetch_add(term, std::memory_order_relaxed);
#endif
}

/// A vector that is aligned for the four-float atomic add of sm_90 and later.
template <class T>
struct alignas(4 * sizeof(T)) SummedVector {
  Vec3<T> value;
};

template <class T>
CURLEW_HOST_DEVICE void atomic_add(SummedVector<T>& sum, const Vec3<T>& term) {
#ifdef __CUDA_ARCH__
  if constexpr (__CUDA_ARCH__ >= 900 && sizeof(T) == 4) {
    asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(&sum)),
                 "f"(term.x), "f"(term.y), "f"(term.z), "f"(0.0F));
  } else {
    for (int axis = 0; axis < 3; ++axis) atomicAdd(&sum.value[axis], term[axis]);
  }
#else
  for (int axis = 0; axis < 3; ++axis) {
    std::atomic_ref(sum.value[axis]).fetch_add(term[axis], std::memory_order_relaxed);
  }
#endif
}

/// An atomic increment, which returns the old value.
CURLEW_HOST_DEVICE int take_a_number(int& counter) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&counter, 1);
#else
  return std::atomic_ref(counter).fetch_add(1, std::memory_order_relaxed);
#endif
}

/// Stores `value`, and returns the old one.
CURLEW_HOST_DEVICE int atomic_exchange(int& place, int value) {
#ifdef __CUDA_ARCH__
  return atomicExch(&place, value);
#else
  return std::atomic_ref(place).exchange(value, std::memory_order_relaxed);
#endif
}

/// Sets a flag that many threads may set, and none clears.
CURLEW_HOST_DEVICE void raise_flag(int& flag) {
#ifdef __CUDA_ARCH__
  if (flag == 0) flag = 1;
#else
  if (const std::atomic_ref own(flag); own.load(std::memory_order_relaxed) == 0) {
    own.store(1, std::memory_order_relaxed);
  }
#endif
}

}  // namespace curlew::kernels
