#pragma once

#include "monitors/convergence.hpp"

#include "simulation/field_simulation.hpp"
#include "simulation/time_loop.hpp"
#include "studies/study.hpp"

namespace curlew {

/// A single pass of the time loop, with all participants.
class TransientStudy : public Study {
 public:
  /// All that it is given must outlive it.
  TransientStudy(const CaseSettings& settings, Checkpoints& checkpoints, const Communicator& ranks, Log& log);

  Backend backend() const override { return simulation_.space().device.backend(); }
  RunSize size() const override { return simulation_.size(); }
  ExitStatus run(RunStorage& storage) override;
  std::int64_t steps() const override { return so_far_.steps; }
  std::string describe_effort(double wall_seconds) const override;
  void add_to(Json& summary) const override;
  std::vector<Dataset> results() const override;

 protected:
  const CaseSettings& settings() const { return settings_; }
  FieldSimulation& simulation() { return simulation_; }
  Log& log() const { return log_; }

 private:
  /// Sets the model up for a pass after the first, which a derived study may have, and returns the monitors
  /// that take part in it.
  virtual std::vector<Monitor*> start_later_pass(int /*pass*/) { return {}; }

  /// `is_first` marks the first pass that this process runs, which after a resume need not be pass 0.
  void run_pass(RunStorage& storage, bool is_first);
  void keep(const State& file, const Pause& pause, const LoopParts& parts);
  void take_results(const std::vector<Monitor*>& monitors, const std::filesystem::path& folder);
  void judge_the_end(const Convergence& convergence, std::int64_t steps);

  const CaseSettings& settings_;
  Checkpoints& checkpoints_;
  const Communicator& ranks_;
  Log& log_;
  FieldSimulation simulation_;

  LoopResult so_far_;
  std::vector<SpectralReport> reports_;  // of the monitors that have finished
  std::int64_t warnings_of_the_set_up_ = 0;
  bool gave_up_ = false;     // in any pass
  double device_bytes_ = 0;  // the most that one rank has held
};

}  // namespace curlew
