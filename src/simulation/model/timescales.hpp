#pragma once

#include "dg/space/discretisation.hpp"
#include "monitors/convergence.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// `end_time` and `step` are those of the run, as far as they are known. All ranks must call it.
monitors::Timescales find_timescales(const CaseSettings& settings, const dg::Discretisation& space,
                                     double end_time, double step);

}  // namespace curlew::simulation
