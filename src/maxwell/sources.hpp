#pragma once

#include "maxwell/solver.hpp"

namespace curlew {

/// For a dipole or a volume current. All ranks must call it. A dipole on a face, edge or vertex belongs to
/// the element that comes first in the mesh. Returns this rank's elements that it drives.
std::vector<int> add_source(Solver& solver, const SourceSettings& source);

}  // namespace curlew
