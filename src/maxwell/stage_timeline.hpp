#pragma once

namespace curlew {

/// The moments of one stage on one rank, by the device's own clock, in seconds from its start.
/// A rank with no neighbours has zeros for the exchange.
struct StageTimeline {
  double packed;         ///< the kernel that hides the exchange starts here
  double ready_to_send;  ///< the faces are where MPI can reach them
  double arrived;        ///< the other ranks' faces are in the halo
  double overlap_done;   ///< the interior or volume kernel has ended
  double done;
};

}  // namespace curlew
