#include "simulation/time_loop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "coupling/swarm.hpp"
#include "monitors/convergence.hpp"
#include "simulation/progress.hpp"

namespace curlew {
namespace {

std::string describe(const Blowup& blowup, const TimeGrid& grid, Precision precision) {
  return fmt::format("the fields stopped being finite in step {} (t = {}), first in element {} at {} m. {}",
                     blowup.step, format_quantity(grid.time(blowup.step), "s"), blowup.element.value(),
                     format_point(blowup.position),
                     precision == Precision::float32
                         ? "Single precision ends at 3e38: scale the sources and initial fields down, use "
                           "double, or check the mesh there."
                         : "Scale the sources and initial fields down, or check the mesh there.");
}

/// Steps are queued in batches. The host looks at one batch while the device works on the next, so the
/// device never waits for a check, a file or a message.
class TimeLoop {
 public:
  TimeLoop(Solver& solver, const TimeGrid& grid, std::span<const std::unique_ptr<Monitor>> monitors, Log& log,
           Swarm* swarm, Convergence* convergence)
      : solver_(solver),
        space_(solver.space()),
        grid_(grid),
        monitors_(monitors),
        log_(log),
        swarm_(swarm),
        convergence_(convergence),
        progress_(grid, space_, log) {}

  LoopResult run() {
    Batch earlier{space_.device.make_event(Waiting::sleep)};
    Batch later{space_.device.make_event(Waiting::sleep)};
    synchronize();
    clock_ = {};
    observe(0);
    queue(earlier, 0);
    while (earlier.last_step < grid_.steps && !result_.error) {
      queue(later, earlier.last_step);
      settle(earlier);
      std::swap(earlier, later);
    }
    synchronize();
    result_.wall_seconds = space_.ranks.max(clock_.seconds());
    result_.gdof_per_second =
        1e-9 * updates_per_step(space_) * static_cast<double>(earlier.last_step) / result_.wall_seconds;

    if (!result_.error) settle(earlier);
    for (const auto& monitor : monitors_) noting_failure([&] { monitor->close(result_.steps, log_); });
    return result_;
  }

 private:
  struct Batch {
    std::unique_ptr<Event> done;
    std::int64_t last_step = 0;
  };

  /// One monitor's failure must not cost the others their results.
  void noting_failure(const std::function<void()>& work) {
    try {
      work();
    } catch (const SharedError& error) {
      if (!result_.error) result_.error = error.what();
    }
  }

  void synchronize() const {
    space_.device.stream().synchronize();
    space_.ranks.barrier();
  }

  void observe(std::int64_t instant) {
    for (const auto& monitor : monitors_) monitor->observe(instant);
    if (convergence_ == nullptr || !convergence_->after(instant) || instant == grid_.steps) return;
    // One more step lets the monitors see the end coming.
    grid_.steps = instant + 1;
    grid_.end_time = static_cast<double>(grid_.steps) * grid_.step;
    for (const auto& monitor : monitors_) monitor->shorten(grid_);
  }

  void queue(Batch& batch, std::int64_t steps_so_far) {
    batch.last_step = std::min(grid_.steps, steps_so_far + batch_size_);
    for (std::int64_t step = steps_so_far + 1; step <= batch.last_step; ++step) {
      solver_.step(grid_.time(step - 1), grid_.step);
      if (swarm_ != nullptr) swarm_->advance(step);
      observe(step);
      batch.last_step = std::min(batch.last_step, grid_.steps);
    }
    solver_.request_blowup_check();
    space_.device.stream().record(*batch.done);
  }

  void settle(const Batch& batch) {
    batch.done->synchronize();
    if (const std::optional<Blowup> blowup = solver_.find_blowup(batch.last_step)) {
      result_.steps = blowup->step - 1;
      result_.error = describe(*blowup, grid_, space_.scheme.precision);
      return;
    }
    result_.steps = batch.last_step;
    for (const auto& monitor : monitors_) noting_failure([&] { monitor->collect(batch.last_step); });

    // All ranks must size their batches alike, so they go by the slowest clock.
    const double elapsed = space_.ranks.max(clock_.seconds());
    progress_.report(batch.last_step, elapsed, convergence_ != nullptr ? convergence_->error() : 1);
    constexpr double batch_seconds = 0.1;
    constexpr double most_steps = most_uncollected_instants / 2.0 - 1;
    const double affordable = batch_seconds * static_cast<double>(batch.last_step) / elapsed;
    batch_size_ = static_cast<std::int64_t>(std::clamp(affordable, 1.0, most_steps));
  }

  Solver& solver_;
  const Discretisation& space_;
  TimeGrid grid_;
  std::span<const std::unique_ptr<Monitor>> monitors_;
  Log& log_;
  Swarm* swarm_;              // may be null
  Convergence* convergence_;  // may be null
  Progress progress_;
  Stopwatch clock_;
  std::int64_t batch_size_ = 1;
  LoopResult result_;
};

}  // namespace

LoopResult run_time_loop(Solver& solver, const TimeGrid& grid,
                         std::span<const std::unique_ptr<Monitor>> monitors, Log& log, Swarm* swarm,
                         Convergence* convergence) {
  return TimeLoop(solver, grid, monitors, log, swarm, convergence).run();
}

LoopResult time_steps_for(double wall_seconds, Solver& solver, double time_step) {
  Log quiet;
  const auto take = [&](std::int64_t steps) {
    LoopResult loop = run_time_loop(solver, TimeGrid::of_steps(steps, time_step), {}, quiet);
    if (loop.error) throw SharedError(*loop.error);
    return loop;
  };
  take(1);  // kernels are loaded at their first launch
  return take(std::llround(std::max(2.0, wall_seconds / take(1).wall_seconds)));
}

}  // namespace curlew
