// Decides how a case steps in time.
#pragma once

#include "case/case.hpp"
#include "maxwell/media.hpp"
#include "mesh/mesh_part.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

/// Gives the whole mesh time levels, if the case allows them and they pay. Throws an InputError if it asks
/// for them and cannot have them.
void plan_time_levels(const CaseSettings& settings, Backend backend, int ranks, Mesh& mesh, Log& log);

/// All ranks must call it, and get one answer.
IntegratorKind choose_integrator(const CaseSettings& settings, const MeshPart& part, const Media& media,
                                 const Communicator& ranks);

}  // namespace curlew
