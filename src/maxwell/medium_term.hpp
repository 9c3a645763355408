#pragma once

#include "maxwell/pipeline.hpp"

namespace curlew {

/// Adds an ADE term for each conductive or dispersive material on this rank, except in the PML.
void add_medium_terms(Pipeline& pipeline, const Discretisation& space);

}  // namespace curlew
