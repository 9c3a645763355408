#pragma once

#include <memory>
#include <optional>

#include "dg/cfl/time_step.hpp"
#include "em/sources/excitations.hpp"
#include "simulation/model/mesh_setup.hpp"

namespace curlew::simulation {

/// Assembles a case's mesh, solver and sources on this rank's device, with the fields at zero. Runs, the API
/// and the tests all build their model here. Every call is collective.
struct FieldModel : Immovable {
  /// A resumed run follows `plan`, and a fresh run records its choices there.
  FieldModel(const CaseSettings& settings, Resumption& plan, const parallel::Communicator& ranks, Log& log,
             const MeshInspector& inspect = {}, const Checkpoints* resumed_from = nullptr);

  void start_fields(const dg::InitialFields& initial, Log& log);

  std::unique_ptr<device::Device> device;
  mesh::MeshPart part;
  std::optional<dg::Solver> solver;
  dg::TimeStepLimit limit{};
  std::optional<em::Excitations> excitations;
};

}  // namespace curlew::simulation
