#pragma once

#include <filesystem>
#include <optional>

#include "dg/cfl/time_step.hpp"
#include "dg/space/scheme.hpp"
#include "mesh/topology/survey.hpp"
#include "monitors/time_grid.hpp"
#include "simulation/model/resolution.hpp"

namespace curlew::app {

/// What a case would take on the ranks and devices that checked it.
struct RunForecast {
  dg::Scheme scheme;
  device::Backend backend;
  int ranks;
  monitors::TimeGrid grid;
  dg::TimeStepLimit limit;
  double device_bytes;  ///< over all ranks
  double stepping_seconds;
  std::optional<simulation::Resolution> resolution;
  std::int64_t particles;
  int time_levels;
};

struct CheckResult {
  mesh::MeshSurvey mesh;   ///< only the root's is filled in
  double length_unit = 1;  ///< of the mesh's coordinates; a mesh without a case is taken to be in metres
  std::optional<RunForecast> run;
};

struct CheckRequest {
  std::string file;
  std::vector<std::vector<double>> points;  ///< at which to sample a map or a case's applied fields
  bool as_json = false;
  std::vector<std::string> overrides;
};

/// Reads a mesh or a field map, or sets a case (a .toml file) up as a run would, and returns the report. It
/// writes no results. All ranks must call it.
std::string check_file(const CheckRequest& request, const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::app
