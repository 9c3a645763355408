#pragma once

#include <deque>

#include "monitors/convergence.hpp"
#include "monitors/supplies.hpp"
#include "particles/pic/pic.hpp"
#include "simulation/accuracy/error_meter.hpp"
#include "simulation/accuracy/geometry_error.hpp"
#include "simulation/accuracy/static_error.hpp"
#include "simulation/model/advice.hpp"
#include "simulation/model/field_model.hpp"

namespace curlew::simulation {

/// One column of the solver during one pass: what drives it, and all that takes part in its steps.
struct Column {
  int turn;
  dg::Solver& solver;
  em::EmSettings em;
  em::Excitations excitations;
  std::vector<std::unique_ptr<monitors::Participant>> owned;
  std::vector<monitors::Monitor*> monitors;          ///< in the order in which the case lists them
  std::vector<monitors::Participant*> participants;  ///< their order numbers them in a checkpoint
  const ErrorMeter* error_meter = nullptr;           ///< one of them, if any result has an estimate

  void add(std::unique_ptr<monitors::Participant> participant) {
    participants.push_back(participant.get());
    owned.push_back(std::move(participant));
  }
};

/// A case with a mesh that has passed every check and is ready to step: its model and all participants.
/// Building it touches no result. All ranks must make each call.
class FieldSimulation : Immovable {
 public:
  /// Only a run needs checkpoints. They must outlive it. The options' `resumed_from` follows from them.
  FieldSimulation(CaseSettings settings, const parallel::Communicator& ranks, Log& log,
                  ModelOptions options = {}, const Checkpoints* checkpoints = nullptr);

  /// The case, with the pulse that was chosen for its model.
  const CaseSettings& settings() const { return settings_; }
  FieldModel& model() { return model_; }
  dg::Solver& solver() { return *model_.solver; }
  const dg::Discretisation& space() const { return model_.solver->space(); }
  const parallel::RankGroups& groups() const { return model_.groups; }
  /// Null without particles.
  particles::Pic* pic() { return pic_ ? &*pic_ : nullptr; }

  /// Each pass of the time loop takes as many turns as the solvers of all groups have columns. A run without
  /// turns has one.
  int turn_count() const { return std::max(1, static_cast<int>(model_.turns.size())); }
  int pass_count() const { return groups_of(plan_.columns, turn_count()); }
  /// The first turn of the present pass.
  int first_turn() const { return static_cast<int>(plan_.pass) * plan_.columns; }
  /// This group's columns in the present pass. The last pass may leave some idle, or even all.
  const std::deque<Column>& columns() const { return columns_; }
  /// Clears the fields, and replaces the columns by those of the plan's pass.
  void start_pass();
  /// Describes the results that the turns from `first` up to this group's leave in the output folder. Only
  /// this group takes part.
  std::vector<results::Dataset> describe_results_since(int first);
  /// Gives all groups the pools of one, which has closed its monitors.
  void hand_on_pools(int from_group) const;
  /// The same from the group with the pass's first turn, which alone has them in a checkpoint.
  void share_restored_pools() const;

  /// What the run has decided, and how far it has got.
  Resumption& plan() { return plan_; }
  const monitors::TimeGrid& grid() const { return plan_.grid; }
  /// Whether a resumed run has a different end than before.
  bool has_new_end() const { return has_new_end_; }
  /// Empty unless there are results that converge.
  const std::optional<monitors::Timescales>& timescales() const { return timescales_; }
  const std::optional<Resolution>& resolution() const { return resolution_; }
  const std::optional<StaticError>& static_error() const { return static_error_; }
  /// On the root.
  const results::Drawing& picture() const { return picture_; }
  /// The size of the rest of the run. A run that stops on convergence counts with its fewest steps.
  config::RunSize size() const;

  /// Saves what a resumed run needs before it can build its parts.
  void save_plan(const checkpoint::State& state) const;

 private:
  /// Whether a monitor has a result of its own for a turn.
  bool has_own_result(const monitors::MonitorRecipe& recipe, int turn) const;
  /// The turns of the present pass are dealt evenly, and the last group is never without one.
  int first_turn_of(int group) const;
  /// On the root, before the mesh is partitioned.
  void inspect(const mesh::Mesh& mesh);
  void share_displacements();
  void set_up(const Checkpoints* checkpoints, Log& log);
  void add_columns();
  void add_monitors(Column& column);
  /// These come last, so that the others keep their numbers in a checkpoint.
  void add_guards_and_meters();
  /// Only the first column's warnings go to the log, since the others would repeat them.
  void plan_participants(Log& log);
  void make_pic(bool resumes, Log& log);
  void add_supplies(bool resumes, Log& log);
  void add_clusters();
  void check_new_end(const monitors::TimeGrid& earlier, const Checkpoints& checkpoints) const;

  CaseSettings settings_;
  Resumption plan_;
  bool has_new_end_ = false;
  std::optional<mesh::Mesh> whole_mesh_;  // on the root, until a tally on the mesh takes it
  results::Drawing picture_;
  std::vector<Displacement> found_displacements_;  // on the root, until they are shared
  std::vector<double> displacements_;              // of this rank's elements
  std::vector<std::int32_t> at_sharp_edges_;       // on the root, if there are electrodes
  FieldModel model_;
  particles::AppliedFields applied_;
  monitors::Supplies* supplies_ = nullptr;  // which the first column owns
  std::optional<StaticError> static_error_;
  std::optional<particles::Pic> pic_;
  std::vector<monitors::PooledMaker> makers_;  // one for each of the case's monitors
  std::deque<Column> columns_;
  std::optional<monitors::Timescales> timescales_;
  std::optional<Resolution> resolution_;
};

}  // namespace curlew::simulation
