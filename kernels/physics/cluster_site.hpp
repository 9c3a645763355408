#pragma once

#include <cstdint>

#include "core/mat3.hpp"
#include "physics/inverse_sqrt.hpp"

namespace curlew {

/// All is in a cluster's own units, in which its size and its mass are 1.
template <class T>
struct Site {
  Vec3<T> offset;    ///< from the cluster's anchor
  Vec3<T> velocity;  ///< less the cluster's drift, and half a step behind
  Vec3<T> move;      ///< what constraints act on: a step's displacement, or a velocity
  Vec3<T> force;
  Vec3<T> e, b;
};

template <class T>
struct SiteKind {
  T charge, mass;
  T inverse_mass;  ///< 0 for a virtual site
  T response;      ///< the size of its charge over its mass, or a virtual site's over the least
};

}  // namespace curlew
