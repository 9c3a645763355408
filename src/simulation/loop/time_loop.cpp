#include "simulation/loop/time_loop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "dg/cfl/time_levels.hpp"
#include "monitors/convergence.hpp"
#include "parallel/threads.hpp"
#include "parallel/watchdog.hpp"
#include "simulation/loop/particle_balance.hpp"

namespace curlew::simulation {
namespace {

/// The degrees of freedom updated in one step, over all ranks: six per node, column and stage.
double updates_per_step(const dg::Discretisation& space) {
  return dg::updates_per_stage(space.part.outline) * space.element.node_count() * field_components *
         space.scheme.columns * dg::Integrator::of(space.scheme.integrator).stage_count();
}

/// Steps are queued in batches. The host looks at one batch while the device works on the next, so the
/// device never waits for a check, a file or a message. Groups of ranks meet after each batch, so that they
/// pause and end at the same instants.
class BatchedLoop final : public TimeLoop {
 public:
  BatchedLoop(dg::Solver& solver, const monitors::TimeGrid& grid, Log& log, LoopParts parts)
      : solver_(solver), space_(solver.space()), planned_(grid), log_(log), parts_(std::move(parts)) {
    if (parts_.schedule != nullptr) watchdog_.emplace(ranks_);
    for (LoopColumn& column : parts_.columns) {
      if (column.last_instant || (column.convergence != nullptr && column.convergence->is_reached())) {
        end_at(column.last_instant.value_or(parts_.first_instant), column);
      }
    }
    if (groups_.count() > 1 && parts_.columns.empty()) own_end_ = parts_.first_instant;
    agree_on_the_end();
  }

  std::int64_t instant() const override { return queued_; }

  bool advance_to(std::int64_t instant) override {
    if (has_ended_) return false;
    watch(true);
    synchronize();
    clock_ = {};
    if (space_.device.backend() == device::Backend::cpu) throttle_.emplace();
    rest_at_ = instant;
    try {
      take_steps();
    } catch (const parallel::SharedError&) {
      failure_ = std::current_exception();
    }
    throttle_.reset();
    earlier_seconds_ += clock_.seconds();
    watch(false);
    has_ended_ = failure_ || !result_.has_finished() || queued_ == grid_.steps;
    return !has_ended_;
  }

  LoopResult finish() override {
    advance_to(planned_.steps);
    if (failure_) std::rethrow_exception(failure_);
    clock_ = {};
    watch(true);
    result_.noting_failure([&] {
      groups_.together([&] {
        if (observed_ < result_.steps) observe(result_.steps);
      });
    });
    synchronize();
    watch(false);  // closing may take the root a long time
    result_.wall_seconds = ranks_.max(earlier_seconds_ + clock_.seconds());
    const double steps = ranks_.sum(space_.ranks.is_root() ? static_cast<double>(own_steps_) : 0);
    result_.gdof_per_second = 1e-9 * updates_per_step_ * steps / result_.wall_seconds;
    close_columns();
    return result_;
  }

 private:
  struct Batch {
    std::unique_ptr<device::Event> done;
    std::int64_t last_step = 0;
  };

  void synchronize() const {
    space_.device.stream().synchronize();
    ranks_.barrier();
  }

  /// Before the first batch, nothing tells how long one may take.
  void watch(bool is_on) {
    if (!watchdog_) return;
    watchdog_->expect_within(is_on && longest_wait_ > 0 ? std::optional(patience()) : std::nullopt);
  }

  /// The groups go in the order of their turns, in which pooled results expect them.
  void close_columns() {
    for (int group = 0; group < groups_.count(); ++group) {
      for (const LoopColumn& column : group == groups_.index() ? parts_.columns : std::span<LoopColumn>()) {
        for (monitors::Participant* each : column.participants) {
          result_.noting_failure([&] { each->close(column.up_to(result_.steps), log_); });
        }
      }
      if (parts_.after_closing) parts_.after_closing(group);
    }
    result_.share_among(groups_);
  }

  void take_steps() {
    Batch earlier{space_.device.make_event(device::Waiting::sleep)};
    Batch later{space_.device.make_event(device::Waiting::sleep)};
    queue(earlier);
    while (true) {
      const bool pauses = is_at_rest() || wants_checkpoint();
      if (!pauses) queue(later);
      settle(earlier);
      // The particles have moved on by a batch since they were counted.
      if (pauses && !result_.error && is_unbalanced_) is_unbalanced_ = parts_.balance->could_gain();
      if (pauses && !result_.error && wants_checkpoint()) result_.noting_failure([&] { save(); });
      if (!result_.has_finished() || (pauses && is_at_rest())) return;
      pauses ? queue(earlier) : std::swap(earlier, later);
    }
  }

  bool is_at_rest() const { return queued_ >= std::min(grid_.steps, rest_at_); }

  /// A checkpoint cannot follow a short step, since a resumed run's instants would then lie off the grid.
  std::int64_t last_regular_instant() const {
    return grid_.is_regular(grid_.steps) ? grid_.steps : grid_.steps - 1;
  }

  /// The first instant after this one for which a checkpoint is planned, or else the end.
  std::int64_t next_pause_after(std::int64_t instant) const {
    if (parts_.schedule == nullptr) return grid_.steps;
    const std::int64_t end = instant < last_regular_instant() ? last_regular_instant() : grid_.steps;
    return std::min(parts_.schedule->next_after(instant), end);
  }

  bool wants_checkpoint() const {
    const CheckpointSchedule* const schedule = parts_.schedule;
    if (schedule == nullptr || queued_ == parts_.first_instant || !grid_.is_regular(queued_)) return false;
    return is_unbalanced_ || schedule->is_due() ||
           (schedule->saves_the_end() && next_pause_after(queued_ - 1) == queued_);
  }

  void save() {
    constexpr double slower_than_a_step = 12;
    watchdog_->expect_within(slower_than_a_step * patience());
    bool has_saved = false;
    const auto write = [&] {
      parts_.save({.instant = queued_, .is_urgent = parts_.schedule->must_stop()});
      has_saved = true;
    };
    parts_.schedule->save(write, log_);
    watchdog_->expect_within(patience());
    if (is_unbalanced_ && !has_saved) parts_.balance->give_up();
    const bool would_rebalance = std::exchange(is_unbalanced_, false) && has_saved;
    result_.was_stopped = (parts_.schedule->must_stop() || would_rebalance) && queued_ < grid_.steps;
    result_.needs_new_partition = result_.was_stopped && !parts_.schedule->must_stop();
  }

  double patience() const {
    constexpr double least_seconds = 300, times_the_longest = 100;
    return parts_.schedule->settings().stall_limit.value_or(
        std::max(least_seconds, times_the_longest * longest_wait_));
  }

  monitors::TimeGrid grid_up_to(std::int64_t instant) const {
    return {instant, planned_.step, static_cast<double>(instant) * planned_.step, planned_.fewest_steps};
  }

  void end_at(std::int64_t instant, LoopColumn& column) {
    column.last_instant = instant;
    for (monitors::Participant* each : column.participants) each->shorten(grid_up_to(instant));
    if (std::ranges::all_of(parts_.columns,
                            [](const LoopColumn& each) { return each.last_instant.has_value(); })) {
      own_end_ = std::ranges::max_element(parts_.columns, {}, &LoopColumn::last_instant)->last_instant;
    }
  }

  void agree_on_the_end() {
    double end = own_end_ ? static_cast<double>(*own_end_) : Bounds::infinity;
    if (groups_.count() > 1) end = ranks_.max(end);
    if (end < Bounds::infinity) grid_ = grid_up_to(std::llround(end));
  }

  void observe(std::int64_t instant) {
    observed_ = instant;
    for (LoopColumn& column : parts_.columns) {
      if (column.up_to(instant) < instant) continue;
      for (monitors::Participant* each : column.participants) each->observe(instant);
      if (column.convergence == nullptr || column.last_instant) continue;
      column.convergence->after(instant);
      // One more step lets the monitors see the end coming.
      if (column.convergence->is_reached() && instant < grid_.steps) end_at(instant + 1, column);
    }
  }

  void queue_step() {
    observe(queued_);
    solver_.step(grid_.time(queued_), grid_.step_to(queued_ + 1));
    ++queued_;
    ++own_steps_;
    for (const LoopColumn& column : parts_.columns) {
      for (monitors::Participant* each : column.participants) each->advance(queued_);
    }
    if (throttle_ && throttle_->review()) {
      log_.info("other programs want these cores: using fewer threads while they do");
    }
  }

  /// Queues a batch of steps. Its last instant is left for the next batch to observe.
  void queue(Batch& batch) {
    const std::int64_t last = std::min({next_pause_after(queued_), queued_ + batch_size_, rest_at_});
    groups_.together([&] {
      while (queued_ < std::min(last, own_end_.value_or(grid_.steps))) queue_step();
    });
    agree_on_the_end();
    // A group whose columns have all ended only counts the steps of the others.
    groups_.together([&] {
      const std::int64_t reached = std::min(last, grid_.steps);
      if (queued_ >= reached) return;
      observe(queued_);
      queued_ = reached;
    });
    batch.last_step = queued_;
    solver_.request_blowup_check();
    space_.device.stream().record(*batch.done);
  }

  void collect(const Batch& batch) {
    if (std::optional<dg::Blowup> blowup = solver_.find_blowup(batch.last_step - parts_.first_instant)) {
      blowup->step += parts_.first_instant;
      result_.steps = blowup->step - 1;
      result_.error = describe(*blowup, grid_.time(blowup->step), space_.scheme.precision);
      return;
    }
    result_.steps = batch.last_step;
    for (const LoopColumn& column : parts_.columns) {
      for (monitors::Participant* each : column.participants) {
        result_.noting_failure([&] { each->collect(column.up_to(batch.last_step - 1)); });
      }
    }
  }

  void settle(const Batch& batch) {
    batch.done->synchronize();
    const std::int64_t taken = batch.last_step - parts_.first_instant;
    const std::int64_t new_steps = batch.last_step - std::exchange(last_settled_step_, batch.last_step);
    collect(batch);
    result_.share_among(groups_);
    if (result_.error) return;

    // All ranks must size their batches alike, so they go by the slowest clock.
    const double elapsed = ranks_.max(earlier_seconds_ + clock_.seconds());
    report_progress(batch.last_step, elapsed);
    constexpr double batch_seconds = 0.1;
    constexpr double most_steps = monitors::most_uncollected_instants / 2.0 - 1;
    batch_size_ = static_cast<std::int64_t>(
        std::clamp(batch_seconds * static_cast<double>(taken) / elapsed, 1.0, most_steps));

    if (parts_.schedule == nullptr) return;
    parts_.schedule->poll(ranks_);
    const double waited = elapsed - std::exchange(last_settled_, elapsed);
    longest_wait_ = std::max(longest_wait_, waited);
    if (parts_.balance != nullptr) {
      batch_size_ = std::min(batch_size_, parts_.balance->longest_interval());
      const bool is_due = parts_.balance->is_due(batch.last_step, new_steps, waited, grid_.steps - queued_);
      is_unbalanced_ = (is_unbalanced_ || is_due) && queued_ < last_regular_instant();
    }
    watchdog_->expect_within(patience());
  }

  double worst_error() const {
    double worst = parts_.columns.empty() ? 1 : 0;
    for (const LoopColumn& column : parts_.columns) {
      worst = std::max(worst, column.convergence != nullptr ? column.convergence->error() : 1);
    }
    return worst;
  }

  /// Of a run that ends on convergence. The pulse counts as one half, and the decades of the error as the
  /// other.
  double share_at(std::int64_t step, double error) const {
    const double of_the_pulse =
        static_cast<double>(step) / static_cast<double>(planned_.fewest_steps.value());
    return (std::min(of_the_pulse, 1.0) +
            std::clamp(std::log(error) / std::log(monitors::Convergence::tolerance), 0.0, 1.0)) /
           2;
  }

  /// Tells how far the run is and how long it has left: often on a terminal, and seldom in a job's log.
  void report_progress(std::int64_t step, double elapsed_seconds) {
    // In a log the first line comes early, and the gaps then grow with the run, up to five minutes.
    const bool is_first = last_report_ == 0;
    const double gap = log_.is_live() ? 0.25 : std::clamp(last_report_, 1.0, 300.0);
    const bool is_due = elapsed_seconds >= last_report_ + gap ||
                        (is_first && 4 * step >= planned_.fewest_steps.value_or(planned_.steps));
    if (step == parts_.first_instant || !is_due) return;
    last_report_ = elapsed_seconds;

    const double seconds_per_step = elapsed_seconds / static_cast<double>(step - parts_.first_instant);
    if (planned_.fewest_steps) {
      const double error = worst_error();
      return log_.progress(
          fmt::format("step {}, t = {}, {:.3g} GDOF/s, {}", step, format_quantity(planned_.time(step), "s"),
                      1e-9 * groups_.count() * updates_per_step_ / seconds_per_step,
                      error < 1                       ? fmt::format("truncation error {:.1e}", error)
                      : step < *planned_.fewest_steps ? "the drive is under way"
                                                      : "the results are still settling"),
          share_at(step, error));
    }
    log_.progress(fmt::format("step {} of {} ({}%), t = {}, {:.3g} GDOF/s, {} left", step, planned_.steps,
                              100 * step / planned_.steps, format_quantity(planned_.time(step), "s"),
                              1e-9 * groups_.count() * updates_per_step_ / seconds_per_step,
                              format_duration(seconds_per_step * static_cast<double>(planned_.steps - step))),
                  static_cast<double>(step) / static_cast<double>(planned_.steps));
  }

  dg::Solver& solver_;
  const dg::Discretisation& space_;
  const monitors::TimeGrid planned_;
  monitors::TimeGrid grid_ = planned_;  // cut short once all columns have converged
  Log& log_;
  const LoopParts parts_;
  parallel::RankGroups groups_ =
      parts_.groups != nullptr ? *parts_.groups : parallel::RankGroups(space_.ranks);
  const parallel::Communicator& ranks_ = groups_.all();
  std::optional<std::int64_t> own_end_;  // once all of this group's columns have converged
  std::int64_t own_steps_ = 0, last_settled_step_ = parts_.first_instant;
  std::int64_t rest_at_ = 0;
  bool is_unbalanced_ = false, has_ended_ = false;
  double updates_per_step_ = updates_per_step(space_);
  Stopwatch clock_;  // since the loop last left its rest
  double earlier_seconds_ = 0;
  std::int64_t queued_ = parts_.first_instant, observed_ = parts_.first_instant - 1;
  std::int64_t batch_size_ = 1;
  std::optional<parallel::Watchdog> watchdog_;
  std::optional<parallel::ThreadThrottle> throttle_;
  double last_settled_ = 0, longest_wait_ = 0, last_report_ = 0;
  LoopResult result_;
  std::exception_ptr failure_;  // in the middle of a step, after which nothing can be closed
};

}  // namespace

void LoopResult::noting_failure(const std::function<void()>& work) {
  try {
    work();
  } catch (const parallel::SharedError& failure) {
    if (error) return;
    error = failure.what();
    status = failure.status();
  }
}

void LoopResult::share_among(const parallel::RankGroups& groups) {
  if (groups.count() == 1) return;
  steps = groups.all().min(steps);
  noting_failure([&] {
    groups.together([&] {
      if (error) throw parallel::SharedError(*std::exchange(error, std::nullopt), status);
    });
  });
}

std::string describe(const dg::Blowup& blowup, std::optional<double> time, dg::Precision precision) {
  return fmt::format("the fields stopped being finite in step {}{}, first in element {} at {} m. {}",
                     blowup.step, time ? fmt::format(" (t = {})", format_quantity(*time, "s")) : "",
                     blowup.element.value(), format_point(blowup.position),
                     precision == dg::Precision::float32
                         ? "Single precision ends at 3e38: scale the sources and initial fields down, use "
                           "double, or check the mesh there."
                         : "Scale the sources and initial fields down, or check the mesh there.");
}

std::unique_ptr<TimeLoop> TimeLoop::start(dg::Solver& solver, const monitors::TimeGrid& grid, Log& log,
                                          LoopParts parts) {
  return std::make_unique<BatchedLoop>(solver, grid, log, std::move(parts));
}

LoopResult time_steps_for(double wall_seconds, dg::Solver& solver, double time_step) {
  Log quiet;
  const auto take = [&](std::int64_t steps) {
    LoopResult loop =
        TimeLoop::start(solver, monitors::TimeGrid::of_steps(steps, time_step), quiet)->finish();
    if (loop.error) throw parallel::SharedError(*loop.error);
    return loop;
  };
  take(1);  // kernels are loaded at their first launch
  return take(std::llround(std::max(2.0, wall_seconds / take(1).wall_seconds)));
}

}  // namespace curlew::simulation
