#pragma once

#include "simulation/model/field_model.hpp"

namespace curlew::simulation {

/// If no result depends on the pulse's shape, gives the sources the shortest pulse that suits the model. The
/// pulse adapts to the model's media, walls, ports and time step, which the band alone decides, so the
/// results in the band stay as they are. All ranks must call it.
void shorten_pulses(CaseSettings& settings, const FieldModel& model, Log& log);

}  // namespace curlew::simulation
