#pragma once

#include <cstdint>
#include <cstring>

#include "core/host_device.hpp"

namespace curlew::kernels::gpu {

inline constexpr int warp_size = 32;

/// A tensor-core product takes this many nodes in, and gives this many out.
inline constexpr int node_block = 8;

CURLEW_HOST_DEVICE float rounded_to_tf32(float value) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  bits = (bits + 0x1000U) & 0xffffe000U;
  std::memcpy(&value, &bits, sizeof(bits));
  return value;
}

/// A lane's two entries of an 8 × 8 block of an operator. See tensor_core.cuh.
template <class T>
struct OperatorFragment;

template <>
struct alignas(16) OperatorFragment<float> {
  float high[2], low[2];

  void set(int i, double value) {
    high[i] = rounded_to_tf32(static_cast<float>(value));
    low[i] = rounded_to_tf32(static_cast<float>(value - high[i]));
  }
};

template <>
struct alignas(16) OperatorFragment<double> {
  double values[2];

  void set(int i, double value) { values[i] = value; }
};

}  // namespace curlew::kernels::gpu
