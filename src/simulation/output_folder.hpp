// The files of a run that belong to no monitor. For one rank only.
#pragma once

#include <filesystem>

#include "case/case.hpp"
#include "coupling/swarm.hpp"
#include "simulation/time_loop.hpp"

namespace curlew {

/// Creates the folder, saves the case as it is run, and removes an earlier run's summary.
void prepare_output_folder(const std::filesystem::path& folder, const std::filesystem::path& case_file,
                           const std::string& case_as_run);

/// Throws an InputError if a result would take the place of one of the case's inputs.
void refuse_to_overwrite_input(const Case& settings, const std::filesystem::path& folder);

struct RunSummary {
  TimeGrid grid;
  LoopResult loop;
  double wall_seconds;
  double device_bytes;  ///< the most that one rank held
  SwarmReport particles;
  std::vector<SpectralReport> spectra;
  std::map<int, PoleFit> fits;
  std::int64_t resumed_from_step;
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

struct ParticleSummary {
  Backend backend;
  Precision precision;
  int ranks;
  double wall_seconds;
  std::vector<ParticleJob> jobs;
  std::vector<TallyReport> tallies;
  std::int64_t resumed_from_step;
  bool was_stopped;
};

void write_summary(const std::filesystem::path& folder, const ParticleSummary& run, const Log& log);

}  // namespace curlew
