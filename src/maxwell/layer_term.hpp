#pragma once

#include <optional>

#include "core/band.hpp"
#include "maxwell/solver.hpp"

namespace curlew {

/// The terms of the absorbing layers, if the mesh has any. `band` holds what they must absorb, if that is
/// known. All ranks must call it.
void add_layer_terms(Solver& solver, const std::optional<Band>& band, Log& log);

}  // namespace curlew
