#pragma once

#include "core/log.hpp"
#include "simulation/case.hpp"

namespace curlew::app {

struct CheckRequest {
  std::string file;
  std::vector<std::vector<double>> points;  ///< at which to sample a map or a case's applied fields
  bool as_json = false;
  std::vector<std::string> overrides;
  std::string mesh_file;  ///< where to write the mesh for ParaView, or empty
};

/// The report on a case that has been read. All ranks must call it.
std::string check_case(const simulation::CaseSettings& settings, const CheckRequest& request,
                       const parallel::Communicator& ranks, Log& log);

/// Reads a mesh or a field map, or sets a case (a .toml file) up as a run would, and returns the report. It
/// writes no results. All ranks must call it.
std::string check_file(const CheckRequest& request, const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::app
