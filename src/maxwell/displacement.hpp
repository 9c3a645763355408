#pragma once

#include "maxwell/discretisation.hpp"
#include "maxwell/resampler.hpp"

namespace curlew {

/// For each corner of an element, the integral of -D · ∇w, with w the corner's weight; in coulombs. Over the
/// elements around a vertex they add up to the charge that Gauss's law puts there. D is that of the scheme
/// itself, without what poles hold.
std::array<double, 4> corner_charges(const Discretisation& space, LocalElement element,
                                     const ElementFields& fields);

}  // namespace curlew
