#pragma once

#include <functional>

#include "core/log.hpp"
#include "simulation/case.hpp"
#include "simulation/model/memory_room.hpp"
#include "simulation/model/resumption.hpp"
#include "simulation/storage/checkpoints.hpp"

namespace curlew::simulation {

/// Joins periodic pairs, and sets the partition constraints and the elements' costs.
void fit_to_case(const CaseSettings& settings, mesh::Mesh& mesh, Log& log);

/// Is called on the root with the whole mesh, before it is partitioned.
using MeshInspector = std::function<void(const mesh::Mesh&)>;

struct MeshSetup {
  const CaseSettings& settings;
  device::Backend backend;
  const MemoryRoom& room;
  MeshInspector inspect;
  const Checkpoints* resumed_from;  ///< null for a run that starts afresh
};

/// Loads the mesh on the root and distributes it, collectively. A resumed run takes its LTS levels from
/// `plan`, which must match the mesh. A fresh run records the mesh's fingerprint there.
mesh::MeshPart load_part(const MeshSetup& setup, Resumption& plan, const parallel::Communicator& ranks,
                         Log& log);

}  // namespace curlew::simulation
