#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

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

/// The same in half the bytes, for operators that would not stay in shared memory. Each use splits it anew.
struct alignas(8) PackedFragment {
  float values[2];

  void set(int i, double value) { values[i] = static_cast<float>(value); }
};

/// A lane's four entries of an 8 × 16 block, as pairs of numbers in half precision. See half_products.cuh.
struct alignas(16) HalfFragment {
  /// This keeps the low parts of small entries out of the subnormal range.
  static constexpr float scale = 16;

  std::uint32_t high[2], low[2];
};

template <class T>
CURLEW_HOST_DEVICE OperatorFragment<T> unpacked(const OperatorFragment<T>& fragment) {
  return fragment;
}

CURLEW_HOST_DEVICE HalfFragment unpacked(const HalfFragment& fragment) { return fragment; }

CURLEW_HOST_DEVICE OperatorFragment<float> unpacked(PackedFragment fragment) {
  const float first = rounded_to_tf32(fragment.values[0]), second = rounded_to_tf32(fragment.values[1]);
  return {{first, second}, {fragment.values[0] - first, fragment.values[1] - second}};
}

/// As a kernel of this shape stores them.
template <class Shape>
using Fragment = std::conditional_t<Shape::plan.tuning.packs_operators, PackedFragment,
                                    OperatorFragment<typename Shape::Real>>;

}  // namespace curlew::kernels::gpu
