#pragma once

#include "dg/time/solver.hpp"

namespace curlew::dg {

struct TimeStepLimit {
  double seconds;  ///< of the coarsest level
  /// The element that light crosses soonest, and how much sooner than a typical one.
  mesh::ElementTag element;
  Point position;
  double times_quicker;
  /// The medium whose currents shorten the step most, if any does, and by what factor.
  std::optional<MaterialSettings> medium;
  double times_shorter;
  double stable_seconds = seconds;  ///< the CFL limit, even if formulas or particles shorten `seconds`
};

/// The CFL limit, from the operator's spectral radius and the media's own rates. It is the same for any
/// ranks, backend and precision. All ranks must call it, and it overwrites the fields. Plane waves and
/// ports must come after it, since their faces mean nothing without their terms.
TimeStepLimit find_time_step(Solver& solver);

/// A step from the elements' sizes alone, in seconds. It costs nothing, and is about half of the stable one.
double cautious_time_step(const Discretisation& space);

}  // namespace curlew::dg
