#pragma once

#include "particles/fields/applied_fields.hpp"
#include "particles/tracking/swim.hpp"

namespace curlew::particles {

/// A typical track length: the lever arm that turns an error in direction into one in position.
double length_of_tracks(const SwimSettings& settings);

/// The walls, and then the planes.
template <class T>
std::vector<Plane<T>> planes_of(const SwimSettings& settings);

/// Fills in the defaults. `planes` is the device's copy of `planes_of`.
template <class T>
SwimRules<T> rules_of(const SwimSettings& settings, const AppliedFields& fields, const Plane<T>* planes);

}  // namespace curlew::particles
