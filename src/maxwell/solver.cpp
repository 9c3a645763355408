#include "maxwell/solver.hpp"

#include <atomic>

#include "maxwell/pipeline.hpp"
#include "maxwell/stepper.hpp"
#include "parallel/archive.hpp"

#include "checkpoint/state.hpp"

namespace curlew {

Solver::Solver(Discretisation space)
    : space_(std::move(space)),
      pipeline_(make_pipeline(space_)),
      fault_(space_.device, std::vector{FaultRecord::none}),
      fault_on_host_(space_.device, 1, Memory::pinned),
      stepper_(std::make_unique<Stepper>(space_, *pipeline_, fault_.data())) {
  *fault_on_host_.data() = FaultRecord::none;
}

Solver::~Solver() = default;

void Solver::step(double start, double seconds) { stepper_->step(start, seconds); }

void Solver::clear() {
  pipeline_->clear();
  stepper_->count_afresh();
}

void Solver::keep(const State& state) { pipeline_->keep(state); }

std::vector<StageTimeline> Solver::step_with_timelines(double seconds) {
  std::vector<StageRecorder> recorders;
  while (std::ssize(recorders) < stepper_->stages_per_step()) recorders.emplace_back(space_.device);
  step(0, seconds);  // so that the ranks are in their stride
  stepper_->step(seconds, seconds, recorders);

  std::vector<StageTimeline> timelines;
  timelines.reserve(recorders.size());
  for (const StageRecorder& recorder : recorders) timelines.push_back(recorder.wait_for_timeline());
  return timelines;
}

void Solver::take_rates(double finest_dt) { pipeline_->take_rates(finest_dt, {fault_.data(), 0}); }

void Solver::request_blowup_check() {
  space_.device.stream().copy(fault_on_host_.data(), fault_.data(), fault_.bytes());
}

std::optional<Blowup> Solver::find_blowup(std::int64_t last_step) const {
  // A later request may land at any moment. What it brings is left for later, when all ranks have theirs.
  const FaultWord word = std::atomic_ref(*fault_on_host_.data()).load();
  const int stages_per_step = stepper_->stages_per_step();
  const std::int64_t none = last_step * stages_per_step;
  const std::int64_t own_stage = std::min(FaultRecord::stage_of(word), none);
  const std::int64_t stage = space_.ranks.min(own_stage);
  if (stage == none) return std::nullopt;

  std::optional<std::string> report;
  if (own_stage == stage) {
    const PartElement& element = *space_.tiling.element_in(FaultRecord::element_of(word));
    report = to_message(Blowup{stage / stages_per_step + 1, element.tag, centroid_of(element.corners)});
  }
  return from_message<Blowup>(space_.ranks.first_of(report).value());
}

}  // namespace curlew
