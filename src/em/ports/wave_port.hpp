#pragma once

#include "core/band.hpp"
#include "dg/space/surface.hpp"
#include "em/modes/modal_fields.hpp"
#include "em/terminations/port_model.hpp"

namespace curlew::em {

/// Makes a port of some modes, of which S lists the first. Its patterns are the fewest that span their E and
/// H over the band. This rank must have the whole surface.
PortModel wave_port_model(ModalFields fields, int listed, const Band& band, const dg::Surface& surface,
                          const dg::Discretisation& space);

}  // namespace curlew::em
