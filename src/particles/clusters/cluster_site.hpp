#pragma once

#include <cstdint>

#include "core/mat3.hpp"
#include "physics/inverse_sqrt.hpp"

namespace curlew::particles {

/// One site of a cluster, in cluster units: the cluster's size and mass are 1.
template <class T>
struct Site {
  Vec3<T> offset;    ///< from the cluster's anchor
  Vec3<T> velocity;  ///< relative to the cluster's drift, and half a step behind
  Vec3<T> move;      ///< what constraints act on: a step's displacement, or a velocity
  Vec3<T> force;
  Vec3<T> e, b;
};

template <class T>
struct SiteKind {
  T charge, mass;
  T inverse_mass;  ///< 0 for a virtual site
  T response;      ///< |charge| / mass; a virtual site uses the smallest mass
};

}  // namespace curlew::particles
