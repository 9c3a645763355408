#pragma once

#include <memory>
#include <optional>

#include "config/requirements.hpp"
#include "dg/cfl/time_step.hpp"
#include "em/sources/excitations.hpp"
#include "mesh/topology/fingerprint.hpp"
#include "monitors/time_grid.hpp"
#include "simulation/storage/checkpoints.hpp"

namespace curlew::simulation {

/// An element to which the edge correction has given factors.
struct CorrectedElement {
  std::int32_t number;  ///< the global one
  mesh::MediumFactors factors;

  friend void serialize(auto& archive, CorrectedElement& own) { archive(own.number, own.factors); }
};

/// What a run has decided, and how far it has got. A resumed run restores it before building its parts, since
/// another backend or rank count would decide differently.
struct Resumption {
  mesh::MeshFingerprint mesh{};
  dg::IntegratorKind integrator{};
  dg::WallLadder wall_ladder{};
  monitors::TimeGrid grid{};
  int columns = 1;        ///< the turns in each pass
  std::int64_t pass = 0;  ///< counted from 0
  std::int64_t steps_of_earlier_passes = 0;
  std::int64_t instant = 0;
  /// Pairs of a global element number and its LTS level, if there are levels. Any rank may hold any pair.
  std::vector<std::array<std::int32_t, 2>> levels;
  /// Any rank may hold any of these. A run that began in format 1 has none.
  std::vector<CorrectedElement> corrected;

  void serialize(const checkpoint::State& state) {
    state.common("mesh", mesh);
    state.common("plan", integrator, grid, pass, steps_of_earlier_passes, instant);
    if (state.version() >= 2) state.common("wall_ladder", wall_ladder.rungs, wall_ladder.spacing);
    if (state.version() >= 2) state.common("columns", columns);
    state.anywhere("levels", levels);
    if (state.version() >= 2) state.anywhere("corrected_elements", corrected);
  }
};

/// Joins periodic pairs, corrects the edges, and sets the partition constraints and the elements' costs. A
/// resumed run brings the correction that it started with.
void fit_to_case(const CaseSettings& settings, mesh::Mesh& mesh, Log& log,
                 const std::vector<CorrectedElement>* saved_correction = nullptr);

/// Is called on the root with the whole mesh, before it is partitioned.
using MeshInspector = std::function<void(const mesh::Mesh&)>;

/// Assembles a case's mesh, solver and ports on this rank's device, with the fields at zero. Runs, the API
/// and the tests all build their model here. Every call is collective.
struct FieldModel : Immovable {
  /// A resumed run follows `plan`, and a fresh run records its choices there.
  FieldModel(const CaseSettings& settings, Resumption& plan, const parallel::Communicator& ranks, Log& log,
             const MeshInspector& inspect = {}, const Checkpoints* resumed_from = nullptr);

  /// A step of its own, since the model's ports and time step may decide the sources' pulse.
  void add_sources(const CaseSettings& settings, Log& log);
  void start_fields(const dg::InitialFields& initial, Log& log);

  std::unique_ptr<device::Device> device;
  mesh::MeshPart part;
  std::vector<config::SinkSize> sinks;
  std::optional<dg::Solver> solver;
  dg::TimeStepLimit limit{};
  std::optional<em::Excitations> excitations;  ///< the case's own sources, in the first column
  std::vector<em::Turn> turns;
};

}  // namespace curlew::simulation
