// The reports of `curlew check` on each kind of file. All ranks must call each, and only the root's is whole.
#pragma once

#include "app/check/check.hpp"
#include "results/summary_file.hpp"
#include "simulation/case.hpp"

namespace curlew::app {

/// Collects each finding both as text and as JSON.
struct Report {
  std::string text;
  results::Json json;

  std::string finish(bool as_json, const Log& log) {
    json["warnings"] = log.warnings();
    return as_json ? results::text_of(json) : text;
  }
};

Report check_mesh(const CheckRequest& request, const parallel::Communicator& ranks, Log& log);
/// Also says what the case would take on these ranks and devices.
Report check_field_case(const simulation::CaseSettings& settings, const CheckRequest& request,
                        const parallel::Communicator& ranks, Log& log);
/// Reads all that a case without a mesh would. The request's points are in its length unit.
Report check_particle_case(const simulation::CaseSettings& settings, const CheckRequest& request,
                           const parallel::Communicator& ranks, Log& log);

// Each gives the finished report, or nothing on any rank if the file is not of its kind.
std::optional<std::string> check_map(const CheckRequest& request, const parallel::Communicator& ranks,
                                     Log& log);
std::optional<std::string> check_tracks(const CheckRequest& request, const parallel::Communicator& ranks,
                                        Log& log);

}  // namespace curlew::app
