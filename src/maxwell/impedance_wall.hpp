#pragma once

#include "maxwell/system.hpp"

namespace curlew {

/// Chooses a ladder network that is accurate down to `lowest_hertz` on every impedance wall. It is finer and
/// reaches lower if its time response is needed, as by SlowTail. All ranks must call it.
WallLadder choose_wall_ladder(const MeshPart& part, const Media& media, int order, double lowest_hertz,
                              bool is_followed_in_time, const Communicator& ranks);

}  // namespace curlew
