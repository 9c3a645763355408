// Keeps clouds rigid. Their members move freely for one step, and then all take the satellites' mean
// momentum, which conserves momentum and leaves the deposited current as it is. Each item is one slot.
#pragma once

#include "particles/push/mesh_particle.hpp"
#include "physics/atomic.hpp"

namespace curlew::particles {

/// Names a cloud by its centre. A satellite's id is the number of its cloud.
struct CloudName {
  std::int64_t kind, id;

  CURLEW_HOST_DEVICE bool operator<(const CloudName& other) const {
    return kind < other.kind || (kind == other.kind && id < other.id);
  }
};

struct CloudSum {
  double weight;
  Vec3<double> momentum;
};

struct SumClouds {
  MeshParticle* particles;
  const SlotCounts* slots;  ///< if not null, the count of items is only a bound
  const ParticleKind* kinds;
  double from;  ///< the step's start, as c t
  CloudSum* sums;

  /// Members that have ended within the step count, so that a centre ends with its cloud's energy.
  CURLEW_HOST_DEVICE Role role_in(std::int64_t item) const {
    if (slots != nullptr && item >= slots->used) return Role::point;
    const MeshParticle& own = particles[item];
    return own.fate != Fate::leaving && own.time > from ? kinds[own.kind].role : Role::point;
  }

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    if (role_in(item) != Role::satellite) return;
    const MeshParticle& own = particles[item];
    CloudSum& sum = sums[own.id];
    kernels::atomic_add(sum.weight, own.weight);
    for (int axis = 0; axis < 3; ++axis) {
      kernels::atomic_add(sum.momentum[axis], own.weight * own.momentum[axis]);
    }
  }
};

struct TieClouds {
  SumClouds summed;
  const CloudName* names;  ///< ascending
  const double* weights;   ///< of the whole clouds
  std::int64_t count;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const Role role = summed.role_in(item);
    if (role != Role::centre && role != Role::satellite) return;
    MeshParticle& own = summed.particles[item];
    std::int64_t cloud = role == Role::centre ? 0 : own.id;
    for (std::int64_t end = count; role == Role::centre && cloud < end;) {
      const std::int64_t middle = (cloud + end) / 2;
      names[middle] < CloudName{own.kind, own.id} ? cloud = middle + 1 : end = middle;
    }
    // Some satellites have negative weights, so the mean of what a wall leaves of a cloud may be far off.
    const CloudSum sum = summed.sums[cloud];
    if (sum.weight > weights[cloud] / 2) own.momentum = 1 / sum.weight * sum.momentum;
  }
};

}  // namespace curlew::particles
