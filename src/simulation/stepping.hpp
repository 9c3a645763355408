// Decides how a case steps in time.
#pragma once

#include "maxwell/media.hpp"
#include "mesh/mesh_part.hpp"
#include "parallel/communicator.hpp"
#include "simulation/case.hpp"

namespace curlew {

/// What the sources' formulas ask of the time steps.
struct FormulaNeeds {
  double longest_step = INFINITY;
  double busiest_time = 0;  ///< when that step is needed
  Origin origin;            ///< of the formula that needs it
  bool jump = false;        ///< whether any does so after the start
};

/// `step` bounds the run's, and so says how long a run lasts whose steps are counted.
FormulaNeeds needs_of_formulas(const CaseSettings& settings, double step);

/// Gives the whole mesh time levels, if the case allows them and they pay. Throws an InputError if it asks
/// for them and cannot have them.
void plan_time_levels(const CaseSettings& settings, Backend backend, int ranks, Mesh& mesh, Log& log);

/// All ranks must call it, and get one answer.
IntegratorKind choose_integrator(const CaseSettings& settings, const MeshPart& part, const Media& media,
                                 const Communicator& ranks);

}  // namespace curlew
