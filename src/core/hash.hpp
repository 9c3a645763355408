#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace curlew {

/// Bits that look random, and depend on the counter alone: SplitMix64.
CURLEW_HOST_DEVICE constexpr std::uint64_t hashed(std::uint64_t counter) {
  std::uint64_t bits = (counter + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  return (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
}

}  // namespace curlew
