#pragma once

#include "app/check/check_report.hpp"
#include "simulation/model/field_simulation.hpp"

namespace curlew::app {

/// The steps, the simulated time and the wall time of a whole run, from a few trial steps. All ranks must
/// call it.
Report forecast_run_time(simulation::FieldSimulation& run);

/// How many GPUs are worth using, by the model of scaling. All ranks must call it.
Report advise_on_gpus(simulation::FieldSimulation& run);

}  // namespace curlew::app
