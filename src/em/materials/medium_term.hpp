#pragma once

#include "dg/time/system.hpp"

namespace curlew::em {

/// Adds an ADE term for each conductive or dispersive material on this rank, except in the PML.
void add_medium_terms(dg::Solver& solver);

}  // namespace curlew::em
