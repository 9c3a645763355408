#pragma once

#include "dg/space/surface.hpp"
#include "em/modes/modal_fields.hpp"

namespace curlew::em {

/// Puts a guide's modes into the tilted time of dg::TiltedTime, which gives them a phase that runs across the
/// port. That phase is zero at the port's centre.
void tilt_modes(ModalFields& fields, const dg::Surface& surface, const dg::Discretisation& space);

/// The delay of the time at the centre of a port behind tilted time, in seconds.
double delay_at(const dg::Surface& surface, const dg::Discretisation& space);

}  // namespace curlew::em
