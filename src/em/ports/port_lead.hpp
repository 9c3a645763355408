#pragma once

#include "dg/space/surface.hpp"

namespace curlew::em {

/// How far the line in front of a flat port keeps its cross-section, in metres. That is infinite if it runs
/// unchanged to another port or an open end. All ranks must call it.
double lead_of(const dg::Surface& port, const dg::Discretisation& space);

}  // namespace curlew::em
