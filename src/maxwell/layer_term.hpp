#pragma once

#include <optional>

#include "core/band.hpp"
#include "maxwell/solver.hpp"

namespace curlew {

/// Adds the PML's terms, if the mesh has a PML. `band` is what it must absorb. All ranks must call it.
void add_layer_terms(Solver& solver, const std::optional<Band>& band, Log& log);

}  // namespace curlew
