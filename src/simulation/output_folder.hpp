// The files of a run that belong to no monitor. For one rank only.
#pragma once

#include <filesystem>

#include "simulation/time_loop.hpp"

namespace curlew {

/// Creates the folder, saves the case as it is run, and removes an earlier run's summary.
void prepare_output_folder(const std::filesystem::path& folder, const std::filesystem::path& case_file,
                           const std::string& case_as_run);

/// Whether one of the monitors would clear away a file of frames.
bool would_replace(const std::filesystem::path& folder, const std::filesystem::path& frames,
                   const std::vector<MonitorSettings>& monitors);

struct RunSummary {
  TimeGrid grid;
  LoopResult loop;
  double wall_seconds;
  double device_bytes;  ///< the most that one rank held
};

void write_summary(const std::filesystem::path& folder, const Discretisation& space, const RunSummary& run,
                   const Log& log);

/// One set of particles, or a fit.
struct ParticleJob {
  std::string name;
  std::string items;  ///< "particles" or "tracks"
  std::vector<std::pair<std::string, std::int64_t>> statuses;
  std::optional<double> steps;
  double kernel_seconds, wall_seconds;
};

struct TallyReport {
  std::string name;
  std::int64_t histories, segments, crossings, cells;
  std::vector<std::string> species;
  double mean_flux = 0, summed_flux = 0;
  double relative_error;  ///< of the mean
  double kernel_seconds;
};

struct ParticleSummary {
  Backend backend;
  Precision precision;
  int ranks;
  double wall_seconds;
  std::vector<ParticleJob> jobs;
  std::vector<TallyReport> tallies;
};

void write_summary(const std::filesystem::path& folder, const ParticleSummary& run, const Log& log);

}  // namespace curlew
