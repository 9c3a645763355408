#pragma once

#include "particles/applied_fields.hpp"
#include "physics/swim.hpp"

namespace curlew {

/// About how far a track goes: the lever by which an error in direction becomes one in position.
double length_of_tracks(const SwimSettings& settings);

/// The walls, and then the planes.
template <class T>
std::vector<Plane<T>> planes_of(const SwimSettings& settings);

/// With defaults filled in. `planes` is a copy of `planes_of` that the device can read.
template <class T>
SwimRules<T> rules_of(const SwimSettings& settings, const AppliedFields& fields, const Plane<T>* planes);

}  // namespace curlew
