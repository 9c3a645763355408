#pragma once

#include "coupling/swarm.hpp"

namespace curlew {

/// Writes the particles whenever this `fields` monitor writes the fields. The swarm must outlive it.
std::unique_ptr<Participant> make_snapshots(const MonitorSettings& settings, Swarm& swarm,
                                            const Communicator& ranks);

/// The name of their files, beside those of a `fields` monitor.
inline std::string snapshots_name(const std::string& monitor) { return monitor + "_particles"; }

}  // namespace curlew
