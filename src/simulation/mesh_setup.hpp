#pragma once

#include <functional>

#include "core/log.hpp"
#include "simulation/case.hpp"
#include "simulation/checkpoints.hpp"
#include "simulation/memory_room.hpp"
#include "simulation/resumption.hpp"

namespace curlew {

/// Joins periodic pairs, and sets the partition constraints and the elements' costs.
void fit_to_case(const CaseSettings& settings, Mesh& mesh, Log& log);

/// Is called on the root with the whole mesh, before it is partitioned.
using MeshInspector = std::function<void(const Mesh&)>;

struct MeshSetup {
  const CaseSettings& settings;
  Backend backend;
  const MemoryRoom& room;
  MeshInspector inspect;
  const Checkpoints* resumed_from;  ///< null for a run that starts afresh
};

/// Loads the mesh on the root and distributes it, collectively. A resumed run takes its LTS levels from
/// `plan`, which must match the mesh. A fresh run records the mesh's fingerprint there.
MeshPart load_part(const MeshSetup& setup, Resumption& plan, const Communicator& ranks, Log& log);

}  // namespace curlew
