#include "dg/time/stepper.hpp"

#include <bit>
#include <utility>

#include "physics/graph_fault.hpp"

namespace curlew::dg {

/// A graph of more levels would take longer to build than most runs do.
constexpr int most_levels_in_graph = 10;

template <class T>
Stepper<T>::Stepper(Operator<T>& op, FieldState<T>& state, Terms terms)
    : op_(op),
      space_(op.space()),
      integrator_(Integrator::of(space_.scheme.integrator)),
      lts_(integrator_),
      terms_(terms),
      coarsest_(op.level_count() - 1),
      moves_coarsest_(op.tiles(coarsest_).size() < op.tiles(coarsest_).begin),
      state_(state),
      alternate_(op),
      fault_(space_.device, std::vector{kernels::FaultRecord::none}),
      fault_in_graph_(space_.device, std::vector{kernels::FaultRecord::none}) {
  if (integrator_.has_residual() || space_.scheme.pipeline == PipelineKind::split) {
    residual_ = device::Buffer<T>::zeros(space_.device, op.layout().tile_start(op.tile_count()));
  }
}

template <class T>
void Stepper<T>::step(double start, double seconds, std::span<StageRecorder> recorders) {
  const bool suits_graphs = space_.device.backend() == device::Backend::cuda &&
                            op_.exchange().suits_graphs() && coarsest_ < most_levels_in_graph &&
                            recorders.empty();
  const bool is_as_before = !std::exchange(has_stale_graphs_, false) && seconds == last_seconds_ &&
                            op_.term_count() == last_term_count_;
  if (suits_graphs && is_as_before) {
    replay(start, seconds);
  } else {
    recordings_ = {};
    GraphParameters parameters;
    queue_stages(start, seconds, {fault_.data(), stages_taken_}, parameters, recorders);
    last_seconds_ = seconds;
    last_term_count_ = op_.term_count();
    parameter_count_ = parameters.count();
  }
  if (integrator_.stage_count() % 2 == 1) {  // the state takes the arrays that hold the result
    if (!moves_coarsest_) state_.swap_fields(alternate_);
    if (!integrator_.has_residual()) state_.swap_auxiliary(alternate_, coarsest_);
  }
  stages_taken_ += stages_per_step();
}

template <class T>
void Stepper<T>::take_rates(double finest_dt) {
  alternate_.clear();
  std::vector<LevelStage<T>> stages;
  for (int level = 0; level <= coarsest_; ++level) {
    stages.push_back(
        stage_of(level, false, {.dt = 1, .b = 1, .adds_to_next = true}, finest_dt, {fault_.data(), 0}));
    stages.back().terms = Terms::none;
  }
  op_.apply(stages, nullptr, nullptr);
  state_.swap_fields(alternate_);
  last_seconds_ = 0;  // the graphs point at the old arrays
}

/// A level is flipped while the alternate holds its fields, which is after an odd number of its stages.
template <class T>
LevelStage<T> Stepper<T>::stage_of(int level, bool is_flipped, const Integrator::Stage& rule,
                                   double finest_dt, kernels::FaultRecord fault) const {
  const FieldState<T>& from = is_flipped ? alternate_ : state_;
  const FieldState<T>& to = is_flipped ? state_ : alternate_;
  const bool is_in_place = integrator_.has_residual();
  return {.fields = from.fields(0).read_only(),
          .auxiliary = &(is_in_place ? state_ : from).auxiliary(level),
          .update = {residual_.data(), to.fields(0).values,
                     static_cast<T>(rule.dt * std::ldexp(finest_dt, level)), static_cast<T>(rule.b),
                     static_cast<T>(rule.next_a), rule.reads_residual, rule.writes_residual,
                     rule.adds_to_next, fault},
          .next_auxiliary = &(is_in_place ? state_ : to).auxiliary(level),
          .auxiliary_residual = &alternate_.auxiliary(level),
          .terms = terms_,
          .window = window_ ? &*window_ : nullptr};
}

template <class T>
kernels::StageTime Stepper<T>::time_of(int index, double start, double seconds) const {
  if (integrator_.has_residual() && coarsest_ == 0) {
    return kernels::StageTime::at(start + integrator_.inputs[index][1] * seconds);
  }
  kernels::StageTime time{.samples = kernels::StageTime::most_samples};
  for (int i = 0; i < time.samples; ++i) {
    time.times[i] = start + Integrator::sample_times[i] * seconds;
    time.weights[i] = integrator_.forcing_weights[index][i];
  }
  return time;
}

namespace {

/// A level ignores the blend towards a neighbour that it does not have.
template <class T>
void set_blends(LevelStage<T>& stage, const LtsWeights& lts, int index, bool is_first_half) {
  stage.from_finer = lts.from_finer[index];
  stage.from_coarser = (is_first_half ? lts.in_first_half : lts.in_second_half)[index];
}

}  // namespace

/// Level l takes a step in every 2^l-th sub-step. The levels that are due go through their stages together.
template <class T>
void Stepper<T>::queue_stages(double start, double seconds, kernels::FaultRecord fault,
                              GraphParameters& parameters, std::span<StageRecorder> recorders) {
  const unsigned sub_steps = 1U << coarsest_;
  const double finest = seconds / sub_steps;
  const double finest_dt = finest / space_.scales.seconds();
  unsigned flipped = 0;  // one bit for each level
  const auto is_flipped = [&](int level) { return (flipped >> level & 1U) != 0; };
  std::vector<LevelStage<T>> stages;
  for (unsigned sub_step = 0; sub_step < sub_steps; ++sub_step) {
    const int last = std::countr_zero(sub_step | sub_steps);
    const unsigned due = (sub_step | sub_steps) ^ ((sub_step | sub_steps) - 1);  // the levels up to it
    for (int index = 0; index < integrator_.stage_count(); ++index, ++fault.stage) {
      stages.clear();
      for (int level = 0; level <= last; ++level) {
        LevelStage<T>& stage = stages.emplace_back(
            stage_of(level, is_flipped(level), integrator_.stages[index], finest_dt, fault));
        stage.time =
            time_of(index, start + sub_step * finest, std::ldexp(finest_dt, level) * space_.scales.seconds());
        stage.parameters = &parameters;
        if (coarsest_ > 0) set_blends(stage, lts_, index, level < last);
      }
      const FieldState<T>& waiting = is_flipped(last + 1) ? alternate_ : state_;
      op_.apply(stages, index == 0 && last < coarsest_ ? waiting.fields(0).values : nullptr,
                recorders.empty() ? nullptr : &recorders[index]);
      flipped ^= due;
    }
  }
  gather_levels();
}

/// An odd number of stages leaves the coarsest level in the alternate, and all others in the state. The
/// smaller side moves to join the other.
template <class T>
void Stepper<T>::gather_levels() const {
  if (integrator_.stage_count() % 2 == 0) return;
  const kernels::TileRange coarsest = op_.tiles(coarsest_);
  const kernels::TileRange moved = moves_coarsest_ ? coarsest : kernels::TileRange{0, coarsest.begin};
  const std::int64_t first = op_.layout().tile_start(moved.begin);
  space_.device.stream().copy((moves_coarsest_ ? state_ : alternate_).fields(0).values + first,
                              (moves_coarsest_ ? alternate_ : state_).fields(0).values + first,
                              op_.layout().tile_start(moved.size()) * sizeof(T));
}

template <class T>
void Stepper<T>::replay([[maybe_unused]] double start, [[maybe_unused]] double seconds) {
  if constexpr (device::built_with_cuda) {
    Recording& recording = recordings_[turn_ ^= 1];
    if (!recording.graph) {
      recording.parameters = GraphParameters(space_.device, parameter_count_ + 1);
      recording.start = start;
      const auto branching =
          space_.part.peers.empty() ? device::Branching::chained : device::Branching::forked;
      recording.graph = device::gpu::capture(space_.device, branching, [&] {
        queue_stages(start, seconds, {fault_in_graph_.data(), 0}, recording.parameters, {});
        const kernels::StepValue first_stage = recording.parameters.add(
            {}, [this](const kernels::StageTime& /*time*/) { return static_cast<double>(stages_taken_); });
        for_each(space_.device, 1, kernels::PassOnFault{fault_in_graph_.data(), fault_.data(), first_stage});
      });
    }
    recording.parameters.launch(*recording.graph, space_.device.stream(), *uploads_, start - recording.start);
    op_.invalidate_ghosts();
  }
}

template class Stepper<float>;
template class Stepper<double>;

}  // namespace curlew::dg
