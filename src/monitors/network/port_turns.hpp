#pragma once

#include "config/table.hpp"
#include "em/sources/em_settings.hpp"

namespace curlew::monitors {

/// The ports that an `s_parameters` table drives, counted from 0.
std::vector<int> read_drive(const config::Table& table, const em::EmSettings& em);

/// Gives each mode of those ports a turn, whose number is the mode's in S, and reads the angle of incidence.
void add_port_turns(const config::Table& table, em::EmSettings& em);

}  // namespace curlew::monitors
