#pragma once

#include "core/band.hpp"
#include "dg/space/surface.hpp"
#include "em/ports/port_settings.hpp"
#include "em/terminations/port_model.hpp"

namespace curlew::em {

/// The port of a run that began in checkpoint format 1. That format does not store it, and its fields, poles
/// and partial DFTs must go on with the same one: a single mode of a single medium. So what this returns must
/// not change. This rank must have the whole surface.
PortModel first_format_port(const PortSettings& settings, const dg::Surface& surface,
                            const std::optional<Band>& band, const dg::Discretisation& space);

}  // namespace curlew::em
