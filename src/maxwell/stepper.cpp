#include "maxwell/stepper.hpp"

#include <bit>

#include "device/launch.hpp"
#include "physics/graph_fault.hpp"

namespace curlew {

/// A graph of more levels would take longer to build than most runs do.
constexpr int most_levels_in_graph = 10;

Stepper::Stepper(const Discretisation& space, Pipeline& pipeline, FaultRecord::Word* fault)
    : space_(space),
      integrator_(Integrator::of(space.scheme.integrator)),
      pipeline_(pipeline),
      coarsest_level_(space.part.outline.level_count() - 1),
      suits_graphs_(space.device.backend() == Backend::cuda && space.part.peers.empty() &&
                    coarsest_level_ < most_levels_in_graph),
      fault_(fault),
      fault_in_graph_(space.device, std::vector{FaultRecord::none}) {}

void Stepper::step(double start, double seconds, std::span<StageRecorder> recorders) {
  if (suits_graphs_ && recorders.empty() && seconds == last_seconds_ &&
      pipeline_.term_count() == last_term_count_) {
    replay(start, seconds);
  } else {
    recordings_ = {};
    Tape tape;
    queue_stages(start, seconds, {fault_, stages_taken_}, tape, recorders);
    last_seconds_ = seconds;
    last_term_count_ = pipeline_.term_count();
    tape_length_ = tape.count();
  }
  stages_taken_ += stages_per_step();
}

void Stepper::queue_stages(double start, double seconds, FaultRecord fault, Tape& tape,
                           std::span<StageRecorder> recorders) {
  const unsigned sub_steps = 1U << coarsest_level_;
  const double finest = seconds / sub_steps;
  for (unsigned sub_step = 0; sub_step < sub_steps; ++sub_step) {
    const int last_level = std::countr_zero(sub_step | sub_steps);
    for (int index = 0; index < integrator_.stage_count(); ++index, ++fault.stage) {
      pipeline_.advance({integrator_.stages[index], index, last_level, finest / space_.scales.seconds(),
                         fault, start + sub_step * finest, tape},
                        recorders.empty() ? nullptr : &recorders[index]);
    }
  }
  pipeline_.end_step();
}

void Stepper::replay([[maybe_unused]] double start, [[maybe_unused]] double seconds) {
  if constexpr (built_with_cuda) {
    Recording& recording = recordings_[turn_ ^= 1];
    if (recording.graph) {
      pipeline_.note_replayed_step();
    } else {
      recording.tape = Tape(space_.device, tape_length_ + 1);
      recording.start = start;
      recording.graph = gpu::capture(space_.device, [&] {
        queue_stages(start, seconds, {fault_in_graph_.data(), 0}, recording.tape, {});
        const StepValue first_stage = recording.tape.put(
            {}, [this](const StageTime& /*time*/) { return static_cast<double>(stages_taken_); });
        for_each(space_.device, 1, PassOnFault{fault_in_graph_.data(), fault_, first_stage});
      });
    }
    recording.tape.play(space_.device.stream(), start - recording.start);
    recording.graph->launch();
  }
}

}  // namespace curlew
