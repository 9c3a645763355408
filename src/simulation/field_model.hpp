#pragma once

#include <memory>
#include <optional>

#include "maxwell/feeds.hpp"
#include "maxwell/time_step.hpp"
#include "simulation/mesh_setup.hpp"

namespace curlew {

/// Assembles a case's mesh, solver and sources on this rank's device, with the fields at zero. Runs, the API
/// and the tests all build their model here. Every call is collective.
struct FieldModel : Immovable {
  /// A resumed run follows `plan`, and a fresh run records its choices there.
  FieldModel(const CaseSettings& settings, Resumption& plan, const Communicator& ranks, Log& log,
             const MeshInspector& inspect = {}, const Checkpoints* resumed_from = nullptr);

  void start_fields(const InitialFields& initial, Log& log);

  std::unique_ptr<Device> device;
  MeshPart part;
  std::optional<Solver> solver;
  TimeStepLimit limit{};
  std::optional<Feeds> feeds;
};

}  // namespace curlew
