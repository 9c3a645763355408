#pragma once

#include "maxwell/pipeline.hpp"

namespace curlew {

/// The term of the impedance walls, if this rank has any.
void add_wall_term(Pipeline& pipeline, const Discretisation& space);

}  // namespace curlew
