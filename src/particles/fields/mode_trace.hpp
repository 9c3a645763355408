// Counts how tracks meet the saved modes, so that a run can warn when its beam misses one.
#pragma once

#include "physics/atomic.hpp"

namespace curlew::particles {

/// A mode's row of counts. They count tracks or, when a solver runs, pieces of tracks between its steps.
struct ModeCount {
  enum Entry : int {
    moved,   ///< all charged tracks
    met,     ///< those that entered the mode
    passed,  ///< those that passed its centre at closest approach
    beyond,  ///< those that passed it beyond a flat wall, where a larger model would continue
    entries
  };
};

/// One track's record. Each mask has a bit per mode.
struct ModeTrace {
  int cell = 0;  ///< the last cell found, which is tried first
  bool has_moved = false;
  std::uint64_t met = 0, passed = 0, beyond = 0;

  /// Modes from 63 on share the last bit.
  CURLEW_HOST_DEVICE static std::uint64_t bit_of(int mode) {
    return std::uint64_t{1} << (mode < 63 ? mode : 63);
  }

  CURLEW_HOST_DEVICE void add_to(double* counts, int modes) const {
    for (int mode = 0; has_moved && mode < modes; ++mode, counts += ModeCount::entries) {
      kernels::atomic_add(counts[ModeCount::moved], 1.0);
      if ((met & bit_of(mode)) != 0) kernels::atomic_add(counts[ModeCount::met], 1.0);
      if ((passed & bit_of(mode)) != 0) kernels::atomic_add(counts[ModeCount::passed], 1.0);
      if ((beyond & bit_of(mode)) != 0) kernels::atomic_add(counts[ModeCount::beyond], 1.0);
    }
  }
};

}  // namespace curlew::particles
