#pragma once

#include "dg/space/discretisation.hpp"

namespace curlew::em {

/// Warns of metal strips that are one element wide. The field is singular along their edges, and waves on
/// them come out slow without the edge correction. All ranks must call it.
void point_out_narrow_sheets(const dg::Discretisation& space, Log& log);

}  // namespace curlew::em
