#pragma once

#include <atomic>
#include <cstdint>

#include "core/host_device.hpp"

namespace curlew {

CURLEW_HOST_DEVICE void atomic_add(std::int64_t& sum, std::int64_t term) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&sum), static_cast<unsigned long long>(term));
#else
  std::atomic_ref(sum).fetch_add(term, std::memory_order_relaxed);
#endif
}

/// Stores the value if the place holds 0. Returns what it held.
CURLEW_HOST_DEVICE std::uint64_t atomic_claim(std::uint64_t& place, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(reinterpret_cast<unsigned long long*>(&place), 0, value);
#else
  std::uint64_t held = 0;
  std::atomic_ref(place).compare_exchange_strong(held, value, std::memory_order_relaxed);
  return held;
#endif
}

/// For a flag that many threads may raise, and none lowers.
CURLEW_HOST_DEVICE void raise_flag(int& flag) {
#ifdef __CUDA_ARCH__
  if (flag == 0) flag = 1;
#else
  if (const std::atomic_ref own(flag); own.load(std::memory_order_relaxed) == 0) {
    own.store(1, std::memory_order_relaxed);
  }
#endif
}

}  // namespace curlew
