#pragma once

#include "maxwell/pipeline.hpp"

namespace curlew {

/// A term for each material with a conductivity or poles that this rank has elements of.
void add_medium_terms(Pipeline& pipeline, const Discretisation& space);

}  // namespace curlew
