#pragma once

#include "maxwell/pipeline.hpp"

namespace curlew {

/// The ladder that holds down to this frequency on every impedance wall. One whose response is to be followed
/// in time, as SlowTail does, reaches lower and is finer. All ranks must call it.
WallLadder choose_wall_ladder(const MeshPart& part, const Media& media, int order, double lowest_hertz,
                              bool is_followed_in_time, const Communicator& ranks);

}  // namespace curlew
