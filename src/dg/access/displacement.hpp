#pragma once

#include "dg/access/resampler.hpp"
#include "dg/space/discretisation.hpp"

namespace curlew::dg {

/// Returns -∫ D · ∇w dV in coulombs for each corner of an element, where w is the corner's barycentric
/// coordinate. Summed over the elements around a vertex, this is the charge that Gauss's law puts there. D is
/// the scheme's own, without the polarisation of dispersive poles.
std::array<double, 4> corner_charges(const Discretisation& space, mesh::LocalElement element,
                                     const ElementFields& fields);

}  // namespace curlew::dg
