#pragma once

#include <deque>

#include "monitors/convergence.hpp"
#include "simulation/accuracy/error_estimates.hpp"
#include "simulation/loop/particle_balance.hpp"
#include "simulation/loop/time_loop.hpp"
#include "simulation/model/field_simulation.hpp"
#include "studies/study.hpp"

namespace curlew::studies {

/// Steps the fields with all participants. If ports or waves take turns, it makes a pass of the time loop for
/// each batch of them. If particles unbalance the ranks, it builds all its parts anew from a checkpoint.
class TransientStudy final : public Study {
 public:
  /// All that it is given must outlive it.
  TransientStudy(const simulation::CaseSettings& settings, simulation::Checkpoints& checkpoints,
                 const parallel::Communicator& ranks, Log& log);

  device::Backend backend() const override { return backend_; }
  config::RunSize size() const override { return simulation_->size(); }
  ExitStatus run(simulation::RunStorage& storage) override;
  bool was_cut_short() const override { return gave_up_; }
  std::int64_t steps() const override { return so_far_.steps; }
  std::string describe_effort(double wall_seconds) const override;
  void add_to(results::Json& summary) const override;
  std::vector<results::Dataset> results() const override;
  std::vector<results::Chapter> chapters() const override;

  // `run` begins the storage, and then calls these two.
  ExitStatus step_to_the_end(simulation::RunStorage& storage);
  /// On the root. Logs the estimates, and adds them to the tables of modes.
  void publish_estimates(const std::filesystem::path& folder) const;

  /// The steps end with this, but it needs none of them.
  void estimate_the_static_field();

  /// Opens the first pass, for a program that wants to look at it before `run` takes the remaining steps. The
  /// storage must have begun.
  simulation::TimeLoop& first_loop(simulation::RunStorage& storage);
  simulation::FieldSimulation& parts() { return simulation_.value(); }

  /// Once the run has ended: whether the mesh could not give a participant's results.
  bool is_unresolved() const;
  simulation::ErrorEstimates& estimates() { return estimates_; }
  double device_bytes() const { return device_bytes_; }

 private:
  struct Pass {
    std::vector<simulation::LoopColumn> columns;
    std::deque<monitors::Convergence> convergences;
    std::unique_ptr<simulation::TimeLoop> loop;
  };

  /// Builds the simulation, in place of any earlier one.
  void build(const simulation::CaseSettings& settings, simulation::ModelOptions options);
  void partition_anew(const simulation::CaseSettings& settings);
  bool balances() { return ranks_.size() > 1 && simulation_->pic() != nullptr; }
  /// `restores` says whether the pass goes on from the open checkpoint, if there is one.
  void open_pass(simulation::RunStorage& storage, bool restores);
  simulation::LoopResult finish_pass();
  void save(const monitors::Pause& pause, std::span<simulation::LoopColumn> columns);
  void serialize_outcomes(const checkpoint::State& state);
  /// Gives the root's log what the other groups of ranks have warned of.
  void gather_warnings();
  void announce_turns();
  void serialize(const checkpoint::State& file, const monitors::Pause& pause,
                 std::span<simulation::LoopColumn> columns);
  void open_results(const std::filesystem::path& folder);
  void take_results(const std::filesystem::path& folder, simulation::LoopResult& loop);
  void judge_the_end(std::span<const simulation::LoopColumn> columns, std::int64_t steps);
  std::vector<results::Dataset> plain_results() const;
  /// The monitors of the present pass.
  std::vector<const monitors::Monitor*> monitors() const;

  simulation::Checkpoints& checkpoints_;
  const parallel::Communicator& ranks_;
  Log& log_;
  simulation::ParticleBalance balance_;
  std::optional<simulation::FieldSimulation> simulation_;  // empty only if a new partition has failed
  std::unique_ptr<Pass> pass_;
  device::Backend backend_{};
  std::vector<parallel::TransportKind> transports_;
  int new_partitions_ = 0;

  std::filesystem::path workplace_;
  simulation::LoopResult so_far_;
  std::vector<results::Dataset> earlier_results_;  // of the turns before this group's present ones
  int described_turns_ = 0;
  std::vector<monitors::SpectralReport> reports_;  // of the monitors that have finished
  simulation::ErrorEstimates estimates_;
  std::int64_t warnings_of_the_set_up_ = 0;
  bool gave_up_ = false;     // in any pass
  double device_bytes_ = 0;  // the most that one rank has held
};

}  // namespace curlew::studies
