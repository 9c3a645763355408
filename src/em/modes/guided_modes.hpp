#pragma once

#include "core/band.hpp"
#include "dg/space/surface.hpp"
#include "em/modes/modal_fields.hpp"

namespace curlew::em {

struct ModeRequest {
  int count;                          ///< that S lists
  std::optional<Band> band;           ///< if the case has one
  std::optional<Point> polarization;  ///< of the first mode, if that is no TEM one
  double lead;                        ///< the length of uniform line in front of the port, in metres
};

/// The band over which the modes serve, which is the request's if it has one.
struct GuidedModes {
  ModalFields fields;
  Band band;
};

/// Finds the first modes of a line's end, and the others that travel in the band or reach it. This rank must
/// have the whole surface. Throws an InputError if it is no such end.
GuidedModes find_guided_modes(const dg::Surface& surface, const dg::Discretisation& space,
                              const ModeRequest& request);

}  // namespace curlew::em
