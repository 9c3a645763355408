#pragma once

#include "core/host_device.hpp"

namespace curlew {

/// How many groups of `size` it takes to hold `count`.
template <class Integer>
CURLEW_HOST_DEVICE constexpr Integer groups_of(int size, Integer count) {
  return (count + size - 1) / size;
}

/// The least multiple of `size` that holds `count`.
CURLEW_HOST_DEVICE constexpr int padded_to(int size, int count) { return groups_of(size, count) * size; }

}  // namespace curlew
