#pragma once

#include "maxwell/pipeline.hpp"

namespace curlew {

/// The term of the impedance walls, if this rank has any.
void add_wall_term(Pipeline& pipeline, const Discretisation& space);

/// How much this rank's impedance walls may add to the spectral radius, in the solver's units.
double wall_decay(const Discretisation& space, const HaloSlots& slots);

}  // namespace curlew
