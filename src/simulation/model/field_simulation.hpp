#pragma once

#include "monitors/convergence.hpp"
#include "particles/pic/pic.hpp"
#include "simulation/model/advice.hpp"
#include "simulation/model/field_model.hpp"

namespace curlew::simulation {

/// A case with a mesh that has passed every check and is ready to step: its model and all participants.
/// Building it touches no result. All ranks must make each call.
class FieldSimulation : Immovable {
 public:
  /// Only a run needs checkpoints. They and the settings must outlive it.
  FieldSimulation(const CaseSettings& settings, const parallel::Communicator& ranks, Log& log,
                  const MeshInspector& inspect = {}, const Checkpoints* checkpoints = nullptr);

  FieldModel& model() { return model_; }
  dg::Solver& solver() { return *model_.solver; }
  const dg::Discretisation& space() const { return model_.solver->space(); }
  /// Null without particles.
  particles::Pic* pic() { return pic_ ? &*pic_ : nullptr; }
  /// In the order in which the case lists them.
  const std::vector<monitors::Monitor*>& monitors() const { return monitors_; }
  const std::vector<monitors::Participant*>& participants() const { return participants_; }

  /// What the run has decided, and how far it has got.
  Resumption& plan() { return plan_; }
  const monitors::TimeGrid& grid() const { return plan_.grid; }
  /// Whether a resumed run has a different end than before.
  bool has_new_end() const { return has_new_end_; }
  /// Empty unless there are results that converge.
  const std::optional<monitors::Timescales>& timescales() const { return timescales_; }
  const std::optional<Resolution>& resolution() const { return resolution_; }
  /// The size of the rest of the run. A run that stops on convergence counts with its fewest steps.
  config::RunSize size() const;

  /// Saves what a resumed run needs before it can build its parts.
  void save_plan(const checkpoint::State& state) const;

 private:
  void add(std::unique_ptr<monitors::Participant> participant);
  void add_monitors();
  void add_clusters();
  void check_new_end(const monitors::TimeGrid& earlier, const Checkpoints& checkpoints) const;

  const CaseSettings& settings_;
  Resumption plan_;
  bool has_new_end_ = false;
  std::optional<mesh::Mesh> whole_mesh_;  // on the root, until a tally on the mesh takes it
  FieldModel model_;
  particles::AppliedFields applied_;
  std::optional<particles::Pic> pic_;
  std::vector<std::unique_ptr<monitors::Participant>> owned_;
  std::vector<monitors::Monitor*> monitors_;
  std::vector<monitors::Participant*> participants_;  // their order numbers them in a checkpoint
  std::optional<monitors::Timescales> timescales_;
  std::optional<Resolution> resolution_;
};

}  // namespace curlew::simulation
