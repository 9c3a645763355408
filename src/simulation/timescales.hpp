#pragma once

#include "case/case.hpp"
#include "maxwell/discretisation.hpp"
#include "monitors/convergence.hpp"

namespace curlew {

/// `end_time` and `step` are those of the run, as far as they are known. All ranks must call it.
Timescales find_timescales(const CaseSettings& settings, const Discretisation& space, double end_time,
                           double step);

}  // namespace curlew
