#pragma once

#include "dg/space/discretisation.hpp"

namespace curlew::em {

/// Warns of metal strips that are narrow against their elements. The edge correction allows far narrower
/// ones, but it mends only the elements at the edge. All ranks must call it.
void point_out_narrow_sheets(const dg::Discretisation& space, bool are_corrected, Log& log);

}  // namespace curlew::em
