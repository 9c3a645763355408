#pragma once

#include "maxwell/solver.hpp"
#include "monitors/time_grid.hpp"
#include "simulation/resolution.hpp"

namespace curlew {

/// Warns of what is allowed but probably not meant. The solver holds the initial fields. All ranks must call
/// it.
void advise(const CaseSettings& settings, const Solver& solver, const TimeGrid& grid,
            const std::optional<Resolution>& resolution, Log& log);

}  // namespace curlew
