// Ways to set the fields. None of them communicates.
#pragma once

#include <functional>

#include "maxwell/solver.hpp"

namespace curlew {

/// Gives the fields in SI at a node, in metres. `just_inside` is the node moved into its element by a little
/// more than round-off, for a field that jumps on a face. Each thread calls a copy.
using FieldFunction = std::function<EH<double>(const Point& node, const Point& just_inside)>;

void set_fields(Solver& solver, const FieldFunction& function);

/// Throws an InputError where a formula's value is not finite in the solver's precision.
void set_fields(Solver& solver, const InitialFields& formulas);

/// Fills each element with noise that does not depend on the ranks or the backend. `amplitude` is that of
/// E in V/m; H gets as much energy.
void set_noise(Solver& solver, const std::function<double(const PartElement&)>& amplitude);

}  // namespace curlew
