// Ways to set the fields.
#pragma once

#include <functional>

#include "core/eh.hpp"
#include "maxwell/field_formulas.hpp"
#include "maxwell/solver.hpp"

namespace curlew {

/// Gives the fields in SI. Each thread calls a copy.
using FieldFunction = std::function<EH<double>(const FormulaPoint& site)>;

void set_fields(Solver& solver, const FieldFunction& function);

/// What came of reading saved fields on this rank; see SavedFields.
struct SavedFieldsUse {
  std::optional<double> time;
  double overshoot = 0;
};

/// Throws an InputError where a formula's value is not finite in the solver's precision, or a file
/// cannot serve. Unlike the others it communicates, so all ranks must call it.
SavedFieldsUse set_fields(Solver& solver, const InitialFields& initial);

/// Fills each element with noise that does not depend on the ranks or the backend. `amplitude` is that of
/// E in V/m; H gets as much energy.
void set_noise(Solver& solver, const std::function<double(const PartElement&)>& amplitude);

}  // namespace curlew
