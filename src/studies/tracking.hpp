#pragma once

#include "studies/study.hpp"

namespace curlew::studies {

/// Swims, fits and tallies what a case without a mesh asks for. It touches no earlier result until all is
/// done. All that it is given must outlive it.
std::unique_ptr<Study> make_tracking_study(const simulation::CaseSettings& settings,
                                           simulation::RunStorage& storage,
                                           const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::studies
