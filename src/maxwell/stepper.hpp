#pragma once

#include <array>
#include <span>

#include "device/graph.hpp"
#include "maxwell/pipeline.hpp"

namespace curlew {

/// Takes a pipeline through the stages of whole steps. On a GPU without peers, a step that is like the one
/// before is launched as one graph.
class Stepper {
 public:
  /// `fault` is on the device.
  Stepper(const Discretisation& space, Pipeline& pipeline, FaultRecord::Word* fault);

  /// Of all the time levels' launches, as faults count them.
  int stages_per_step() const { return integrator_.stage_count() << coarsest_level_; }

  /// The recorders are for the stages of a step with one level, or there are none.
  void step(double start, double seconds, std::span<StageRecorder> recorders = {});

  void count_afresh() { stages_taken_ = 0; }

 private:
  struct Recording {
    Tape tape;
    std::unique_ptr<Graph> graph;
    double start = 0;
  };

  void queue_stages(double start, double seconds, FaultRecord fault, Tape& tape,
                    std::span<StageRecorder> recorders);
  void replay(double start, double seconds);

  const Discretisation& space_;
  const Integrator& integrator_;
  Pipeline& pipeline_;
  int coarsest_level_;
  bool suits_graphs_;
  FaultRecord::Word* fault_;
  Buffer<FaultRecord::Word> fault_in_graph_;
  std::int64_t stages_taken_ = 0;

  // What the last step was like. Arrays swap their roles, so two recordings take turns.
  double last_seconds_ = 0;
  int last_term_count_ = 0;
  int tape_length_ = 0;
  std::array<Recording, 2> recordings_;
  int turn_ = 0;
};

}  // namespace curlew
