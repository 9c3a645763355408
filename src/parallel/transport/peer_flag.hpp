// A counter that one process sets in another's memory, after the data that it announces.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

#include "core/host_device.hpp"

namespace curlew::parallel {

using PeerFlag = std::uint64_t;

/// What an abandoned wait leaves in its flag, so that all later waits end at once.
inline constexpr PeerFlag abandoned_flag = ~PeerFlag{0};

CURLEW_HOST_DEVICE void publish(PeerFlag& flag, PeerFlag value) {
#ifdef __CUDA_ARCH__
  asm volatile("st.release.sys.u64 [%0], %1;" ::"l"(&flag), "l"(value) : "memory");
#else
  std::atomic_ref(flag).store(value, std::memory_order_release);
#endif
}

CURLEW_HOST_DEVICE PeerFlag observe(PeerFlag& flag) {
#ifdef __CUDA_ARCH__
  PeerFlag value;
  asm volatile("ld.acquire.sys.u64 %0, [%1];" : "=l"(value) : "l"(&flag) : "memory");
  return value;
#else
  return std::atomic_ref(flag).load(std::memory_order_acquire);
#endif
}

/// Spins until the flag has reached `least`, and returns it. The host sets `abandoned` to end the wait.
CURLEW_HOST_DEVICE PeerFlag await(PeerFlag& flag, PeerFlag least, PeerFlag& abandoned) {
  constexpr unsigned spins_per_look = 1024;  // a GPU takes microseconds to read the host's memory
  for (unsigned spins = 1;; ++spins) {
    if (const PeerFlag seen = observe(flag); seen >= least) return seen;
    if (spins % spins_per_look != 0) continue;
    if (observe(abandoned) != 0) publish(flag, abandoned_flag);
#ifndef __CUDA_ARCH__
    std::this_thread::yield();  // the peer may need this core
#endif
  }
}

}  // namespace curlew::parallel
