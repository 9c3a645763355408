#pragma once

#include "coupling/pic.hpp"

namespace curlew {

/// Writes the particles whenever this `fields` monitor writes the fields. `pic` must outlive the result.
std::unique_ptr<Participant> make_snapshots(const MonitorSettings& settings, Pic& pic,
                                            const Communicator& ranks);

/// The name of the particle files that accompany a `fields` monitor's.
inline std::string snapshots_name(const std::string& monitor) { return monitor + "_particles"; }

}  // namespace curlew
