#pragma once

#include <filesystem>
#include <optional>

#include "maxwell/scheme.hpp"
#include "maxwell/time_step.hpp"
#include "mesh/survey.hpp"
#include "monitors/time_grid.hpp"
#include "simulation/resolution.hpp"

namespace curlew {

/// What a case would take on the ranks and devices that checked it.
struct RunForecast {
  Scheme scheme;
  Backend backend;
  int ranks;
  TimeGrid grid;
  TimeStepLimit limit;
  double device_bytes;  ///< over all ranks
  double stepping_seconds;
  std::optional<Resolution> resolution;
  std::int64_t particles;
  int time_levels;
};

struct CheckResult {
  MeshSurvey mesh;         ///< only the root's is filled in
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
std::string check_file(const CheckRequest& request, const Communicator& ranks, Log& log);

}  // namespace curlew
