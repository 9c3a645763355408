#pragma once

#include "dg/access/initial_fields.hpp"
#include "monitors/time_grid.hpp"
#include "simulation/model/resolution.hpp"

namespace curlew::simulation {

// Each warns of what is allowed but probably not meant. All ranks must call them.

/// Called early, since a forgotten metal sheet makes the ports fail.
void advise_on_surfaces(const CaseSettings& settings, const mesh::MeshOutline& mesh, Log& log);
void point_out_unresolved_start(const dg::InterpolationError& error, const dg::Discretisation& space,
                                Log& log);
/// The solver must already hold the initial fields.
void advise_on_the_start(const CaseSettings& settings, const dg::Solver& solver, Log& log);
void advise_on_the_model(const CaseSettings& settings, const dg::Solver& solver,
                         const std::optional<Resolution>& resolution, Log& log);
/// Warns about the model, and about the run's length.
void advise(const CaseSettings& settings, const dg::Solver& solver, const monitors::TimeGrid& grid,
            const std::optional<Resolution>& resolution, Log& log);

}  // namespace curlew::simulation
