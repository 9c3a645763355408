// The parts of a case that concern particles, but stand in the tables of walls and monitors.
#pragma once

#include "simulation/case.hpp"

namespace curlew::simulation {

/// These types only describe their keys. They have no `read`, since they watch no fields.
std::vector<monitors::MonitorType> particle_monitor_types();
bool watches_particles(const config::Value& monitor);

/// Adds the walls' emission and any study of multipacting, after the sets that the case lists.
void read_emission(const config::Table& top, CaseSettings& result);
void read_screens(const config::Table& top, CaseSettings& result);

}  // namespace curlew::simulation
