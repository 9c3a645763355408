#pragma once

#include <functional>

#include "core/log.hpp"
#include "simulation/case.hpp"
#include "simulation/checkpoints.hpp"
#include "simulation/memory_room.hpp"
#include "simulation/resumption.hpp"

namespace curlew {

/// Joins periodic pairs, bonds what must be on one rank, and sets the elements' costs.
void fit_to_case(const CaseSettings& settings, Mesh& mesh, Log& log);

/// Sees the whole mesh, on the root, before it is partitioned.
using MeshInspector = std::function<void(const Mesh&)>;

struct MeshSetup {
  const CaseSettings& settings;
  Backend backend;
  const MemoryRoom& room;
  MeshInspector inspect;
  const Checkpoints* resumed_from;  ///< null for a run that starts afresh
};

/// Loads the mesh on the root, and deals it out. A resumed run's plan gives the time levels, and must be of
/// this mesh; another run's gets its fingerprint. All ranks must call it.
MeshPart load_part(const MeshSetup& setup, Resumption& plan, const Communicator& ranks, Log& log);

}  // namespace curlew
