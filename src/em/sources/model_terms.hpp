#pragma once

#include "core/band.hpp"
#include "dg/time/solver.hpp"

namespace curlew::em {

/// Adds the terms that the solver's media and walls need. `band` holds the frequencies of interest, if they
/// are known. All ranks must call it.
void add_terms_of_media_and_walls(dg::Solver& solver, const std::optional<Band>& band, Log& log);

}  // namespace curlew::em
