#pragma once

#include "core/log.hpp"
#include "em/ports/port.hpp"

namespace curlew::em {

/// The incident wave's vector along the Floquet ports, over ω / c. Throws an InputError if the model cannot
/// be lit at that angle. All ranks must call it.
Point tilt_of(const PortCase& settings, const dg::Discretisation& space);

/// How many modes each port lists. All ranks must call it.
std::vector<int> listed_modes(const PortCase& settings, const dg::Discretisation& space);

/// Makes the ports and then the lumped parts, and adds their terms. `band` covers all frequencies of
/// interest, if known. It fills `models`, unless a checkpoint has. All ranks must call it.
std::vector<Port> make_ports(dg::Solver& solver, const PortCase& settings, const std::optional<Band>& band,
                             int started_in_format, std::vector<PortModel>& models, Log& log);

}  // namespace curlew::em
