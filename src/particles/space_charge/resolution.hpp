// Whether the mesh and the count of particles can give the right space charge. The constants are fitted to
// cases with known answers; see the manual.
#pragma once

#include "particles/space_charge/bunch_shape.hpp"

namespace curlew::particles {

/// The radius that a kind's macroparticles need, or 0 if points will do. Unless the run is resumed, it throws
/// if no radius would give a right answer, with the size of the elements or the count that would. It is
/// collective.
double radius_for(const BunchShape& bunch, const LoadedParticles& loaded, const PicSetup& setup,
                  double end_time);

}  // namespace curlew::particles
