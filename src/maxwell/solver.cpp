#include "maxwell/solver.hpp"

#include <atomic>

#include "maxwell/medium_term.hpp"
#include "maxwell/pipeline.hpp"
#include "maxwell/wall_term.hpp"
#include "parallel/archive.hpp"

namespace curlew {

Solver::Solver(Discretisation space)
    : space_(std::move(space)),
      pipeline_(make_pipeline(space_)),
      fault_(space_.device, std::vector{FaultRecord::none}),
      fault_on_host_(space_.device, 1, Memory::pinned) {
  *fault_on_host_.data() = FaultRecord::none;
  add_medium_terms(*pipeline_, space_);
  add_wall_term(*pipeline_, space_);
}

Solver::~Solver() = default;

Stage Solver::next_stage(double start, double seconds) {
  const auto index = static_cast<int>(stages_taken_ % stages_per_step);
  const bool is_last = index + 1 == stages_per_step;
  return {.dt = seconds / space_.scales.seconds(),
          .b = Lsrk54::b[index],
          .next_a = is_last ? 0 : Lsrk54::a[index + 1],
          .reads_residual = index > 0,
          .writes_residual = !is_last,
          .fault = {fault_.data(), stages_taken_++},
          .time = start + Lsrk54::c[index] * seconds};
}

void Solver::step(double start, double seconds) {
  for (int stage = 0; stage < stages_per_step; ++stage) {
    pipeline_->advance(next_stage(start, seconds), nullptr);
  }
}

void Solver::clear() {
  pipeline_->clear();
  stages_taken_ = 0;
}

std::array<StageTimeline, Solver::stages_per_step> Solver::step_with_timelines(double seconds) {
  std::vector<StageRecorder> recorders;
  while (recorders.size() < stages_per_step) recorders.emplace_back(space_.device);
  step(0, seconds);  // so that the ranks are in their stride
  for (StageRecorder& recorder : recorders) pipeline_->advance(next_stage(seconds, seconds), &recorder);
  std::array<StageTimeline, stages_per_step> timelines{};
  for (int stage = 0; stage < stages_per_step; ++stage) {
    timelines[stage] = recorders[stage].wait_for_timeline();
  }
  return timelines;
}

void Solver::evaluate_rates(double factor) {
  pipeline_->advance({.dt = factor,
                      .b = 0,
                      .next_a = 1,
                      .reads_residual = false,
                      .writes_residual = true,
                      .fault = {fault_.data(), stages_taken_}},
                     nullptr);
}

void Solver::request_blowup_check() {
  space_.device.stream().copy(fault_on_host_.data(), fault_.data(), fault_.bytes());
}

std::optional<Blowup> Solver::find_blowup(std::int64_t last_step) const {
  // A later request may land at any moment. What it brings is left for later, when all ranks have theirs.
  const FaultWord word = std::atomic_ref(*fault_on_host_.data()).load();
  const std::int64_t none = last_step * stages_per_step;
  const std::int64_t own_stage = std::min(FaultRecord::stage_of(word), none);
  const std::int64_t stage = space_.ranks.min(own_stage);
  if (stage == none) return std::nullopt;

  std::optional<std::string> report;
  if (own_stage == stage) {
    const PartElement& element = space_.part.elements.at(FaultRecord::element_of(word));
    report = to_message(Blowup{stage / stages_per_step + 1, element.tag, centroid_of(element.corners)});
  }
  return from_message<Blowup>(space_.ranks.first_of(report).value());
}

}  // namespace curlew
