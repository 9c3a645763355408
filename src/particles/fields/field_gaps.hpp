// Places where an applied field is not known: the cells of a map that lack a node, and what lies beyond the
// cut of a mode. The field is NaN there, so a track stops at the edge.
#pragma once

#include "particles/fields/applied_fields.hpp"

namespace curlew::particles {

/// Throws an InputError that names the gap, if the point is in one or at its edge. `who` names what reached
/// it, such as "a particle".
void refuse_a_gap_at(const AppliedFields& fields, const Point& point, std::string_view who);

}  // namespace curlew::particles
