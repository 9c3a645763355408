// Decides how a case steps in time.
#pragma once

#include "dg/space/media.hpp"
#include "mesh/partition/mesh_part.hpp"
#include "parallel/communicator.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// The limit that the sources' formula waveforms put on the time step.
struct FormulaNeeds {
  double longest_step = INFINITY;
  double busiest_time = 0;  ///< when that step is needed
  Origin origin;            ///< of the formula that needs it
  bool jump = false;        ///< whether any formula jumps after t = 0
};

/// `step` is an upper bound on the time step, which gives the length of a run that is set by `steps`.
FormulaNeeds needs_of_formulas(const CaseSettings& settings, double step);

/// Assigns LTS levels to the whole mesh, if the case allows them and they are faster. Throws an InputError if
/// the case demands them and cannot have them.
void plan_time_levels(const CaseSettings& settings, device::Backend backend, int ranks, mesh::Mesh& mesh,
                      Log& log);

/// All ranks must call it, and all get the same answer.
dg::IntegratorKind choose_integrator(const CaseSettings& settings, const mesh::MeshPart& part,
                                     const dg::Media& media, const parallel::Communicator& ranks);

}  // namespace curlew::simulation
