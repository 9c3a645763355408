#pragma once

#include "maxwell/discretisation.hpp"
#include "monitors/convergence.hpp"
#include "simulation/case.hpp"

namespace curlew {

/// `end_time` and `step` are those of the run, as far as they are known. All ranks must call it.
Timescales find_timescales(const CaseSettings& settings, const Discretisation& space, double end_time,
                           double step);

}  // namespace curlew
