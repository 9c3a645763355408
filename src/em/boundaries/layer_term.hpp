#pragma once

#include "dg/space/sheet_rims.hpp"
#include "dg/time/solver.hpp"

namespace curlew::em {

/// Adds the terms of walls whose impedance is no plain √s, each with a ladder that is fitted to it.
void add_layer_terms(dg::Solver& solver, const std::vector<mesh::LocalFace>& faces,
                     const dg::SheetRims& rims);

}  // namespace curlew::em
