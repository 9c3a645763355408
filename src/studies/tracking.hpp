#pragma once

#include "simulation/run_storage.hpp"
#include "studies/study.hpp"

namespace curlew {

/// Swims, fits and tallies what a case without a mesh asks for. It touches no earlier result until all is
/// done. All that it is given must outlive it.
std::unique_ptr<Study> make_tracking_study(const CaseSettings& settings, RunStorage& storage,
                                           const Communicator& ranks, Log& log);

}  // namespace curlew
