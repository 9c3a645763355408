#pragma once

#include "dg/space/surface.hpp"
#include "em/modes/modal_fields.hpp"

namespace curlew::em {

/// Puts a guide's modes into the tilted time of dg::TiltedTime, which gives them a phase that runs across the
/// port. That phase is zero at the port's centre, whose delay in seconds this returns.
double tilt_modes(ModalFields& fields, const dg::Surface& surface, const dg::Discretisation& space);

}  // namespace curlew::em
