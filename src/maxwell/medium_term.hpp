#pragma once

#include "maxwell/pipeline.hpp"

namespace curlew {

/// A term for each material with a conductivity or poles that this rank has elements of. Absorbing layers
/// see to their own.
void add_medium_terms(Pipeline& pipeline, const Discretisation& space);

}  // namespace curlew
