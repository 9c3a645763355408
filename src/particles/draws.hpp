#pragma once

#include <Random123/philox.h>

#include <cmath>

#include "core/constants.hpp"
#include "core/vec3.hpp"

namespace curlew::particles {

/// Random numbers for one event, on host or device. They depend only on the seed and on what names the event.
class Draws {
 public:
  CURLEW_HOST_DEVICE Draws(std::uint64_t seed, std::uint64_t stream, std::int64_t name, std::int64_t step = 0)
      : counter_{{static_cast<std::uint64_t>(name), static_cast<std::uint64_t>(step), 0, 1}},
        key_{{seed, stream}} {}

  /// It is never 0 or 1.
  CURLEW_HOST_DEVICE double uniform() {
    ++counter_.v[2];
    return (static_cast<double>(r123::Philox4x64()(counter_, key_).v[0] >> 12) + 0.5) * 0x1p-52;
  }

  CURLEW_HOST_DEVICE double normal() {
    const double size = std::sqrt(-2 * std::log(uniform()));
    return size * std::cos(two_pi * uniform());
  }

  /// By Marsaglia and Tsang's method, for a scale of 1.
  CURLEW_HOST_DEVICE double gamma(double shape) {
    const double factor = shape < 1 ? std::pow(uniform(), 1 / shape) : 1;
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    while (true) {
      const double x = normal(), root = 1 + x / std::sqrt(9 * d), v = root * root * root;
      if (v > 0 && std::log(uniform()) < x * x / 2 + d * (1 - v + std::log(v))) return factor * d * v;
    }
  }

  /// Lambert's cosine law: the normal plus a point of the unit sphere has it.
  CURLEW_HOST_DEVICE Point direction_from(const Point& inward) {
    const double z = 2 * uniform() - 1, across = std::sqrt(1 - z * z), angle = two_pi * uniform();
    const Point sum = inward + Point{across * std::cos(angle), across * std::sin(angle), z};
    return 1 / norm(sum) * sum;
  }

 private:
  r123::Philox4x64::ctr_type counter_;
  r123::Philox4x64::key_type key_;
};

}  // namespace curlew::particles
