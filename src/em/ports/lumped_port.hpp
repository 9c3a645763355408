#pragma once

#include "em/ports/port_terminals.hpp"
#include "em/terminations/port_model.hpp"

namespace curlew::em {

/// A port that is a resistance behind these patterns.
PortModel resistive_port(std::vector<FaceField> patterns, double ohms);

/// The model of a lumped port or part, whose impedance is `share` of the case's since mirror planes cut it.
/// This rank must have the whole surface.
PortModel lumped_port_model(const PortSettings& settings, const dg::Surface& surface,
                            const PortBranches& branches, double share, const dg::Discretisation& space);

}  // namespace curlew::em
