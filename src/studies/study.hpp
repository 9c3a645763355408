#pragma once

#include "simulation/storage/run_storage.hpp"

namespace curlew::studies {

/// What a run is for. A study owns the passes and decides when they are done; `conduct` does what all runs
/// share. All ranks must make each call that is not const.
class Study : Immovable {
 public:
  virtual ~Study() = default;

  virtual device::Backend backend() const = 0;
  virtual config::RunSize size() const = 0;

  /// Runs with claimed storage, and calls its `begin` when ready. A failure is a SharedError.
  virtual ExitStatus run(simulation::RunStorage& storage) = 0;

  /// Of a run that is unconverged: whether it was cut short, so that it may go on from its checkpoints.
  virtual bool was_cut_short() const { return true; }
  /// The steps taken, as checkpoints count them.
  virtual std::int64_t steps() const = 0;
  /// The text that follows "finished" in the log. `wall_seconds` is the time of the whole run.
  virtual std::string describe_effort(double wall_seconds) const = 0;
  /// The study's own entries in summary.json, even after a failure.
  virtual void add_to(results::Json& summary) const = 0;
  virtual std::vector<results::Dataset> results() const = 0;
  /// What the report shows beside those.
  virtual std::vector<results::Chapter> chapters() const { return {}; }
};

struct RunOutcome {
  ExitStatus status;
  std::vector<results::Dataset> results;  ///< only the root's have values in memory
  std::int64_t steps = 0;
  std::string effort;    ///< as the study describes it, or else why it was stopped
  bool gave_up = false;  ///< whether it is unconverged since it was cut short
};

/// As summary.json has it.
std::string_view word_for(ExitStatus status);

/// Runs a study, and leaves a summary and a report whether it finishes, is stopped, or fails once it has
/// begun. `clock` times the whole run.
RunOutcome conduct(Study& study, const simulation::CaseSettings& settings, simulation::RunStorage& storage,
                   const Stopwatch& clock, const parallel::Communicator& ranks, Log& log);

}  // namespace curlew::studies
