#include "dg/time/solver.hpp"

#include <atomic>

#include "checkpoint/state.hpp"
#include "dg/time/system.hpp"
#include "parallel/archive.hpp"

namespace curlew::dg {

Solver::Solver(Discretisation space)
    : shared_space_(std::make_shared<Discretisation>(std::move(space))),
      fault_on_host_(space_.device, 1, device::Memory::pinned) {
  *fault_on_host_.data() = kernels::FaultRecord::none;
  if (space_.scheme.precision == Precision::float32) {
    system_ = std::make_unique<System<float>>(space_);
  } else {
    system_ = std::make_unique<System<double>>(space_);
  }
  stages_per_step_ = visit([](const auto& system) { return system.stepper.stages_per_step(); });
  for (int column = 1; column < space_.scheme.columns; ++column) {
    other_columns_.push_back(std::unique_ptr<Solver>(new Solver(*this, column)));
  }
}

Solver::Solver(const Solver& first, int column)
    : shared_space_(first.shared_space_), column_(column), stages_per_step_(first.stages_per_step_) {
  first.visit(
      [&]<class T>(const System<T>& system) { system_ = std::make_unique<System<T>>(system, column); });
}

Solver::~Solver() = default;

// NOLINTBEGIN(readability-make-member-function-const): these change the state, which `visit` hides.
void Solver::connect(const parallel::TransportChoice& choice, Log& log) {
  if (space_.ranks.size() > 1) visit([&](auto& system) { system.op.exchange().connect(choice, log); });
}

std::vector<parallel::TransportKind> Solver::transports() const {
  return visit([](const auto& system) { return system.op.exchange().transports(); });
}

void Solver::step(double start, double seconds) {
  visit([&](auto& system) { system.stepper.step(start, seconds); });
}

void Solver::refresh_ghosts(double time) const {
  visit([&](auto& system) { system.op.refresh_ghosts(system.state, time); });
}

void Solver::clear_fields() {
  visit([](auto& system) {
    system.state.clear();
    system.op.invalidate_ghosts();
  });
}

void Solver::clear() {
  clear_fields();
  visit([](auto& system) { system.stepper.count_afresh(); });
}

void Solver::serialize(const checkpoint::State& state) {
  visit([&](auto& system) {
    system.state.serialize(state, column_);
    if (space_.scheme.is_bloch) system.state.serialize(state / "imaginary", column_ + 1);
    system.op.invalidate_ghosts();
  });
}
// NOLINTEND(readability-make-member-function-const)

std::vector<StageTimeline> Solver::step_with_timelines(double seconds) {
  std::vector<StageRecorder> recorders;
  while (std::ssize(recorders) < stages_per_step_) recorders.emplace_back(space_.device);
  step(0, seconds);  // a warm-up, which also aligns the ranks
  visit([&](auto& system) { system.stepper.step(seconds, seconds, recorders); });

  std::vector<StageTimeline> timelines;
  timelines.reserve(recorders.size());
  for (const StageRecorder& recorder : recorders) timelines.push_back(recorder.wait_for_timeline());
  return timelines;
}

void Solver::request_blowup_check() {
  const kernels::FaultRecord::Word* const fault =
      visit([](const auto& system) { return system.stepper.fault(); });
  space_.device.stream().copy(fault_on_host_.data(), fault, fault_on_host_.bytes());
}

std::optional<Blowup> Solver::find_blowup(std::int64_t last_step) const {
  // A later request may land at any moment. What it brings is left for later, when all ranks have theirs.
  const kernels::FaultRecord::Word word = std::atomic_ref(*fault_on_host_.data()).load();
  const std::int64_t none = last_step * stages_per_step_;
  const std::int64_t own_stage = std::min(kernels::FaultRecord::stage_of(word), none);
  const std::int64_t stage = space_.ranks.min(own_stage);
  if (stage == none) return std::nullopt;

  std::optional<std::string> report;
  if (own_stage == stage) {
    const mesh::PartElement& element =
        *space_.tiling.element_in(space_.batch().plain_slot(kernels::FaultRecord::element_of(word)));
    report =
        parallel::to_message(Blowup{stage / stages_per_step_ + 1, element.tag, centroid_of(element.corners)});
  }
  return parallel::from_message<Blowup>(space_.ranks.first_of(report).value());
}

}  // namespace curlew::dg
