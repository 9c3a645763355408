#pragma once

#include <Random123/philox.h>

#include <cmath>

#include "core/constants.hpp"
#include "core/vec3.hpp"

namespace curlew::particles {

/// Three normal deviates from a counter-based RNG of (key, site, step). Their tails end at 6.7 σ.
template <class T>
CURLEW_HOST_DEVICE Vec3<T> bath_noise(std::uint64_t key, std::int64_t site, std::int64_t step) {
  const auto low = [](auto word) { return static_cast<std::uint32_t>(word); };
  const auto bits = r123::Philox4x32()({{low(site), low(site >> 32), low(step), low(step >> 32)}},
                                       {{low(key), low(key >> 32)}});
  // The Box-Muller transform.
  const auto uniform = [&](int word) {
    return (static_cast<T>(bits.v[word]) + T{0.5}) * static_cast<T>(0x1p-32);
  };
  const T first = std::sqrt(-2 * std::log(uniform(0)));
  const T second = std::sqrt(-2 * std::log(uniform(2)));
  const T angle = static_cast<T>(two_pi) * uniform(1);
  return {first * std::cos(angle), first * std::sin(angle),
          second * std::cos(static_cast<T>(two_pi) * uniform(3))};
}

}  // namespace curlew::particles
