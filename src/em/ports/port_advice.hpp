#pragma once

#include "core/log.hpp"
#include "em/ports/port.hpp"
#include "em/ports/port_terminals.hpp"

namespace curlew::em {

/// Where the port's first mode is positive, as the end of a line of the log.
std::string describe_sign(const PortModel& model, const PortSettings& settings, const PortBranches& branches);

/// Logs each port's modes, and warns of what its results will lack.
void describe_ports(std::span<const Port> ports, const std::optional<Band>& band,
                    const dg::Discretisation& space, Log& log);

/// Logs a lumped part's values, and warns if they look like ones without their unit.
void describe_part(const PortSettings& part, Log& log);

}  // namespace curlew::em
