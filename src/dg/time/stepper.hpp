#pragma once

#include <array>
#include <span>

#include "dg/operator/integrator.hpp"
#include "dg/operator/operator.hpp"

namespace curlew::dg {

/// Advances one state in time, with local time stepping (LTS) if the mesh has several time levels. Steppers
/// may share an operator. On a GPU, a step like the one before is launched as a CUDA graph, unless the halo
/// passes through the host.
template <class T>
class Stepper : Immovable {
 public:
  /// The operator and the state must outlive it.
  Stepper(Operator<T>& op, FieldState<T>& state, Terms terms = Terms::all);

  /// Makes room in the state and the registers for the terms that the operator has gained.
  void grow() {
    state_.grow();
    alternate_.grow();
  }

  /// Queues one step of the coarsest level. The recorders, if any, are for the stages of a single level.
  void step(double start, double seconds, std::span<StageRecorder> recorders = {});

  /// Queues the replacement of the fields by their rates under Terms::none, each times its level's step.
  /// Power iteration thus needs no array beyond the registers.
  void take_rates(double finest_dt);

  /// From now on only these tiles advance, and the others keep what they hold. It is for one column with
  /// global steps. The split pipeline advances all tiles anyway.
  void move_window(std::vector<kernels::TileRange> tiles) {
    if (space_.scheme.pipeline == PipelineKind::split) return;
    window_ = std::move(tiles);
    has_stale_graphs_ = true;
  }

  /// The device's FaultRecord, which counts `stages_per_step` stages in each step.
  const kernels::FaultRecord::Word* fault() const { return fault_.data(); }
  int stages_per_step() const { return integrator_.stage_count() << coarsest_; }
  void count_afresh() { stages_taken_ = 0; }

 private:
  struct Recording {
    GraphParameters parameters;
    std::unique_ptr<device::Graph> graph;
    double start = 0;
  };

  LevelStage<T> stage_of(int level, bool is_flipped, const Integrator::Stage& rule, double finest_dt,
                         kernels::FaultRecord fault) const;
  kernels::StageTime time_of(int index, double start, double seconds) const;
  void queue_stages(double start, double seconds, kernels::FaultRecord fault, GraphParameters& parameters,
                    std::span<StageRecorder> recorders);
  void gather_levels() const;
  void replay(double start, double seconds);

  Operator<T>& op_;
  const Discretisation& space_;
  const Integrator& integrator_;
  LtsWeights lts_;
  Terms terms_;
  int coarsest_;
  bool moves_coarsest_;  // see gather_levels

  // A stage reads its neighbours' fields, so it cannot work in place: the fields alternate between the
  // state and its alternate. If there is a residual, the auxiliary variables stay put and the alternate holds
  // theirs.
  FieldState<T>& state_;
  FieldState<T> alternate_;
  device::Buffer<T> residual_;  // or the split pipeline's rates

  device::Buffer<kernels::FaultRecord::Word> fault_, fault_in_graph_;
  std::int64_t stages_taken_ = 0;

  // A graph holds while the step and the terms stay the same. The arrays swap roles, so two take turns.
  double last_seconds_ = 0;
  int last_term_count_ = 0;
  int parameter_count_ = 0;
  std::unique_ptr<device::Stream> uploads_ = space_.device.make_stream();
  std::array<Recording, 2> recordings_;
  int turn_ = 0;

  std::optional<std::vector<kernels::TileRange>> window_;
  bool has_stale_graphs_ = false;
};

}  // namespace curlew::dg
