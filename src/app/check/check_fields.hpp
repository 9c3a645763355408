#pragma once

#include "core/log.hpp"
#include "parallel/communicator.hpp"
#include "simulation/case.hpp"

namespace curlew::app {

using CheckPoints = std::vector<std::vector<double>>;

/// The report on a field map, as text or JSON, on the root; or nothing on any rank, if the file is no map.
std::optional<std::string> check_map(const std::filesystem::path& file, const CheckPoints& points,
                                     bool as_json, const parallel::Communicator& ranks, Log& log);

/// Like `check_map`, for a file of tracks.
std::optional<std::string> check_tracks(const std::filesystem::path& file, bool as_json,
                                        const parallel::Communicator& ranks, Log& log);

/// Reads all that a case without a mesh would, and reports on it. The points are in its length unit.
std::string check_particle_case(const simulation::CaseSettings& settings, const CheckPoints& points,
                                bool as_json, const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::app
