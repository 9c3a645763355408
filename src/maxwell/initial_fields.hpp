// Ways to set the fields.
#pragma once

#include <functional>

#include "core/eh.hpp"
#include "maxwell/field_formulas.hpp"
#include "maxwell/solver.hpp"

#include "maxwell/initial_case.hpp"

namespace curlew {

/// Gives the fields in SI. Each thread calls a copy.
using FieldFunction = std::function<EH<double>(const FormulaPoint& site)>;

/// How far the elements' polynomials miss a field between their nodes, on this rank.
struct InterpolationError {
  double energy = 0, missed_energy = 0;  ///< in any one unit
  double worst_missed = 0;               ///< by one element
  int worst_element = 0;
};

InterpolationError set_fields(Solver& solver, const FieldFunction& function);

/// What came of setting the fields on this rank. The first two are for saved fields; see SavedFields.
struct InitialFieldsReport {
  std::optional<double> time;
  double overshoot = 0;
  InterpolationError error;
};

/// Throws an InputError where a formula's value is not finite in the solver's precision, or a file
/// cannot serve. Unlike the others it communicates, so all ranks must call it.
InitialFieldsReport set_fields(Solver& solver, const InitialFields& initial);

/// Fills each element with noise that does not depend on the ranks or the backend. `amplitude` is that of
/// E in V/m; H gets as much energy.
void set_noise(Solver& solver, const std::function<double(const PartElement&)>& amplitude);

}  // namespace curlew
