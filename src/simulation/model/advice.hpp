// Judges whether a model suits what the case asks of it.
#pragma once

#include "dg/access/initial_fields.hpp"
#include "monitors/time_grid.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// The mesh's points per wavelength over a band: order × wavelength in the medium / longest edge.
struct Resolution {
  struct Worst {
    double points_per_wavelength;
    double frequency;
    mesh::ElementTag element;
    Point position;
  };

  Band band;
  Worst at_lowest, at_highest, in_band;
};

/// At frequencies that are spread evenly over a band, in ascending order. All ranks must call it.
std::vector<Resolution::Worst> resolution_over(const Band& band, const dg::Discretisation& space);
/// Over all frequencies that the case's sources and monitors name, if any do. All ranks must call it.
std::optional<Resolution> find_resolution(const CaseSettings& settings, const dg::Discretisation& space);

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
