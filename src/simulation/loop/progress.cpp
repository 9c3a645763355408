#include "simulation/loop/progress.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "dg/cfl/time_levels.hpp"

namespace curlew::simulation {

double updates_per_step(const dg::Discretisation& space) {
  return dg::updates_per_stage(space.part.outline) * space.element.node_count() * field_components *
         dg::Integrator::of(space.scheme.integrator).stage_count();
}

void Progress::report(std::int64_t step, double elapsed_seconds, double error) {
  // In a log the first line comes early, and the gaps then grow with the run, up to five minutes.
  const bool is_first = last_report_ == 0;
  const double gap = log_->is_terminal() ? 0.25 : std::clamp(last_report_, 1.0, 300.0);
  const bool is_due = elapsed_seconds >= last_report_ + gap ||
                      (is_first && 4 * step >= grid_.fewest_steps.value_or(grid_.steps));
  if (step == first_instant_ || !is_due) return;
  last_report_ = elapsed_seconds;

  const double seconds_per_step = elapsed_seconds / static_cast<double>(step - first_instant_);
  if (grid_.fewest_steps) {
    return log_->progress(fmt::format("step {}, t = {}, {:.3g} GDOF/s, {}", step,
                                      format_quantity(grid_.time(step), "s"),
                                      1e-9 * updates_per_step_ / seconds_per_step,
                                      error < 1                    ? fmt::format("converged to {:.1e}", error)
                                      : step < *grid_.fewest_steps ? "the pulse is under way"
                                                                   : "the results are still settling"));
  }
  log_->progress(fmt::format("step {} of {} ({}%), t = {}, {:.3g} GDOF/s, {} left", step, grid_.steps,
                             100 * step / grid_.steps, format_quantity(grid_.time(step), "s"),
                             1e-9 * updates_per_step_ / seconds_per_step,
                             format_duration(seconds_per_step * static_cast<double>(grid_.steps - step))));
}

}  // namespace curlew::simulation
