// Sets the initial fields from formulas or a saved frame.
#pragma once

#include <functional>

#include "core/eh.hpp"
#include "dg/access/field_formulas.hpp"
#include "dg/access/initial_case.hpp"
#include "dg/time/solver.hpp"

namespace curlew::dg {

/// Returns E and H in SI. Each thread calls its own copy.
using FieldFunction = std::function<EH<double>(const FormulaPoint& site)>;

/// The error of the elements' polynomials between their nodes, on this rank.
struct InterpolationError {
  double energy = 0, missed_energy = 0;  ///< in arbitrary but equal units
  double worst_missed = 0;               ///< the largest `missed_energy` of one element
  int worst_element = 0;
};

InterpolationError set_fields(Solver& solver, const FieldFunction& function);

/// The same in two steps, for fields that are cheaper to find at all of this rank's sites at once.
std::vector<Point> field_sites(const Discretisation& space);
InterpolationError set_fields_at_sites(Solver& solver, const std::vector<EH<double>>& values);

/// This rank's outcome of setting the fields. `time` and `overshoot` apply to SavedFields only.
struct InitialFieldsReport {
  std::optional<double> time;
  double overshoot = 0;
  InterpolationError error;
};

/// Throws an InputError if a formula is not finite in the solver's precision, or a file is unusable. Unlike
/// the other functions here it communicates, so all ranks must call it.
InitialFieldsReport set_fields(Solver& solver, const InitialFields& initial);

}  // namespace curlew::dg
