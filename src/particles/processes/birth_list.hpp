// What the kernels of all processes share.
#pragma once

#include "particles/draws.hpp"
#include "particles/push/particle_operations.hpp"

namespace curlew::particles {

/// Takes new particles, in any order. `count` may exceed `room`.
struct BirthList {
  MeshParticle* particles;
  int room;
  int* count;

  CURLEW_HOST_DEVICE void add(const MeshParticle& particle) const {
    if (const int place = kernels::take_a_number(*count); place < room) particles[place] = particle;
  }
};

CURLEW_HOST_DEVICE double momentum_of(double kinetic, double mass) {
  return std::sqrt(kinetic * (kinetic + 2 * mass));
}

/// The fractional part of `index` times an irrational step, which fills [0, 1) more evenly than random
/// numbers.
CURLEW_HOST_DEVICE double in_sequence(double offset, double step, std::int64_t index) {
  const double sum = offset + step * static_cast<double>(index);
  return sum - std::floor(sum);
}

/// A face's name, which is the same on any ranks, leaves room in a key for so many particles in a step.
inline constexpr std::int64_t most_births_per_face = std::int64_t{1} << 30;

}  // namespace curlew::particles
