#pragma once

#include <memory>
#include <optional>

#include "config/requirements.hpp"
#include "dg/cfl/time_step.hpp"
#include "em/sources/excitations.hpp"
#include "simulation/model/part_loader.hpp"

namespace curlew::simulation {

/// Assembles a case's mesh, solver and ports on this rank's device, with the fields at zero. Runs, the API
/// and the tests all build their model here. Every call is collective.
struct FieldModel : Immovable {
  /// A resumed run follows `plan`, and a fresh run records its choices there.
  FieldModel(const CaseSettings& settings, Resumption& plan, const parallel::Communicator& ranks, Log& log,
             const ModelOptions& options = {});

  /// A step of its own, since the model's ports and time step may decide the sources' pulse.
  void add_sources(const CaseSettings& settings, Log& log);
  void start_fields(const dg::InitialFields& initial, Log& log);

  std::unique_ptr<device::Device> device;
  parallel::RankGroups groups;  ///< each has a model of its own, on the ranks of its solver
  mesh::MeshPart part;
  std::vector<config::SinkSize> sinks;
  std::optional<dg::Solver> solver;
  dg::TimeStepLimit limit{};
  std::optional<em::Excitations> excitations;  ///< the case's own sources, in the first column
  std::vector<em::Turn> turns;

 private:
  dg::Discretisation discretise(const CaseSettings& settings, const dg::Scheme& scheme, Log& log) const;
  /// Plans the turns, and shares them among groups of ranks and the columns of the result.
  dg::Discretisation lay_out(const CaseSettings& settings, Resumption& plan, const ModelOptions& options,
                             Log& log);
};

}  // namespace curlew::simulation
