#pragma once

#include "particles/pic/pic.hpp"

namespace curlew::particles {

/// Writes the particles whenever this `fields` monitor writes the fields. `pic` must outlive the result.
std::unique_ptr<monitors::Participant> make_snapshots(const monitors::MonitorSettings& settings, Pic& pic,
                                                      const parallel::Communicator& ranks);

/// The particle snapshots that accompany `frames` frames of a field monitor.
config::ResultFile snapshot_file(const std::string& monitor, double frames,
                                 const std::vector<ParticleSettings>& sets, const config::RunSize& size);

}  // namespace curlew::particles
