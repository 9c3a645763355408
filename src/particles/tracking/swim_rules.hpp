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

/// The momentum, in eV/c, above which an electron's or a positron's bremsstrahlung matters in a material that
/// gives no radiation length. It is infinite for any other energy loss.
double highest_electron_momentum(const SwimSettings& settings);

/// Throws the InputError for an electron or a positron above `highest_electron_momentum`.
[[noreturn]] void refuse_a_radiating_electron(const SwimSettings& settings, double momentum);

}  // namespace curlew::particles
