// The choices that curlew makes for a case: pole fits, pulses and precision. Checkpoints store
// them, since a later release may choose differently and a resumed run must continue as it started.
#pragma once

#include "checkpoint/state.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

// All ranks must call these.

void save_approximations(const CaseSettings& settings, const checkpoint::State& checkpoint);

/// The case with the choices of the run that saved the checkpoint.
CaseSettings as_started(CaseSettings settings, const checkpoint::State& checkpoint);

}  // namespace curlew::simulation
