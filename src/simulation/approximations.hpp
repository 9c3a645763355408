// What curlew chooses for a case before it has a mesh: fits, pulses and precision. A later release may choose
// otherwise, and a run must go on as it started, so checkpoints hold them.
#pragma once

#include "checkpoint/state.hpp"
#include "simulation/case.hpp"

namespace curlew {

// All ranks must call these.

void save_approximations(const CaseSettings& settings, const State& checkpoint);

/// The case with the choices of the run that saved the checkpoint.
CaseSettings as_started(CaseSettings settings, const State& checkpoint);

}  // namespace curlew
