#pragma once

#include "monitors/convergence.hpp"
#include "simulation/loop/time_loop.hpp"
#include "simulation/model/field_simulation.hpp"
#include "studies/study.hpp"

namespace curlew::studies {

/// A single pass of the time loop, with all participants.
class TransientStudy : public Study {
 public:
  /// All that it is given must outlive it.
  TransientStudy(const simulation::CaseSettings& settings, simulation::Checkpoints& checkpoints,
                 const parallel::Communicator& ranks, Log& log);

  device::Backend backend() const override { return simulation_.space().device.backend(); }
  config::RunSize size() const override { return simulation_.size(); }
  ExitStatus run(simulation::RunStorage& storage) override;
  std::int64_t steps() const override { return so_far_.steps; }
  std::string describe_effort(double wall_seconds) const override;
  void add_to(results::Json& summary) const override;
  std::vector<results::Dataset> results() const override;

 protected:
  const simulation::CaseSettings& settings() const { return settings_; }
  simulation::FieldSimulation& simulation() { return simulation_; }
  Log& log() const { return log_; }

 private:
  /// Sets the model up for a pass after the first, which a derived study may have, and returns the monitors
  /// that take part in it.
  virtual std::vector<monitors::Monitor*> start_later_pass(int /*pass*/) { return {}; }

  /// `is_first` marks the first pass that this process runs, which after a resume need not be pass 0.
  void run_pass(simulation::RunStorage& storage, bool is_first);
  void serialize(const checkpoint::State& file, const monitors::Pause& pause,
                 const simulation::LoopParts& parts);
  void take_results(const std::vector<monitors::Monitor*>& monitors, const std::filesystem::path& folder);
  void judge_the_end(const monitors::Convergence& convergence, std::int64_t steps);

  const simulation::CaseSettings& settings_;
  simulation::Checkpoints& checkpoints_;
  const parallel::Communicator& ranks_;
  Log& log_;
  simulation::FieldSimulation simulation_;

  simulation::LoopResult so_far_;
  std::vector<monitors::SpectralReport> reports_;  // of the monitors that have finished
  std::int64_t warnings_of_the_set_up_ = 0;
  bool gave_up_ = false;     // in any pass
  double device_bytes_ = 0;  // the most that one rank has held
};

}  // namespace curlew::studies
