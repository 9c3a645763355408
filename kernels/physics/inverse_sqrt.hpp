#pragma once

#include <cmath>
#include <type_traits>

#include "core/host_device.hpp"

namespace curlew::kernels {

/// 1 / sqrt(x) of a scalar or, on the CPU, of a SIMD vector.
template <class T>
CURLEW_HOST_DEVICE T inverse_sqrt(T x) {
  if constexpr (std::is_floating_point_v<T>) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<T, float>) {
      asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));  // rsqrtf spends three more instructions on subnormals
      return x;
    } else {
      return rsqrt(x);
    }
#else
    return 1 / std::sqrt(x);
#endif
  } else {
    for (unsigned lane = 0; lane < sizeof(x) / sizeof(x[0]); ++lane) x[lane] = std::sqrt(x[lane]);
    return 1 / x;
  }
}

}  // namespace curlew::kernels
