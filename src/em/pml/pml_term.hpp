#pragma once

#include <optional>

#include "core/band.hpp"
#include "dg/time/solver.hpp"

namespace curlew::em {

/// The complex frequency shift, α / 2π, of a PML for this band. Far below it, the PML absorbs nothing.
double pml_shift_hertz(const Band& band);

/// Adds the PML's terms, if the mesh has a PML. `band` is what it must absorb. All ranks must call it.
void add_pml_terms(dg::Solver& solver, const std::optional<Band>& band, Log& log);

}  // namespace curlew::em
