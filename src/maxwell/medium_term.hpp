#pragma once

#include "maxwell/system.hpp"

namespace curlew {

/// Adds an ADE term for each conductive or dispersive material on this rank, except in the PML.
void add_medium_terms(Solver& solver);

}  // namespace curlew
