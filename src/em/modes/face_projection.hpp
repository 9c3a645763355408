#pragma once

#include "em/modes/modal_fields.hpp"
#include "em/modes/reduced_guide.hpp"

namespace curlew::em {

/// The reduced basis as the volume's elements can hold it, without modes. E and H have no tangential jumps,
/// and keep their curls, voltages and currents. So the upwind flux finds nothing to damp, even at a strip's
/// edge.
ModalFields project_onto_faces(const ReducedGuide& reduced, const element::ReferenceElement& element);

}  // namespace curlew::em
