#pragma once

#include "particles/pic/pic.hpp"

namespace curlew::particles {

/// Writes the particles whenever this `fields` monitor writes the fields. `pic` must outlive the result.
std::unique_ptr<monitors::Participant> make_snapshots(const monitors::MonitorSettings& settings, Pic& pic,
                                                      const parallel::Communicator& ranks);

/// The name of the particle files that accompany a `fields` monitor's.
inline std::string snapshots_name(const std::string& monitor) { return monitor + "_particles"; }

}  // namespace curlew::particles
