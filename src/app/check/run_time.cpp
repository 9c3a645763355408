#include "app/check/run_time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "dg/cfl/element_cost.hpp"
#include "mesh/partition/partition.hpp"
#include "simulation/loop/time_loop.hpp"
#include "simulation/model/batch_size.hpp"
#include "simulation/model/forecast.hpp"

namespace curlew::app {
namespace {

double wall_seconds_per_step(simulation::FieldSimulation& run) {
  constexpr double sample_seconds = 0.2;
  constexpr std::int64_t steps_with_particles = 4;
  const monitors::TimeGrid& grid = run.grid();
  particles::Pic* const pic = grid.steps > 0 ? run.pic() : nullptr;
  std::array columns{simulation::LoopColumn{.participants = {pic}}};
  Log quiet;
  const simulation::LoopResult sample =
      pic == nullptr ? simulation::time_steps_for(sample_seconds, run.solver(), grid.step)
                     : simulation::TimeLoop::start(run.solver(),
                                                   monitors::TimeGrid::of_steps(
                                                       std::min(grid.steps, steps_with_particles), grid.step),
                                                   quiet, {.columns = columns})
                           ->finish();
  return sample.wall_seconds / static_cast<double>(sample.steps);
}

/// Words a run's length, which it is given as the steps of one pass.
class Wording {
 public:
  explicit Wording(simulation::FieldSimulation& run)
      : grid_(run.grid()),
        passes_(run.pass_count()),
        wall_per_step_(wall_seconds_per_step(run) * passes_),
        machine_(fmt::format("{} of this {}", counted(run.groups().all().size(), "rank", "ranks"),
                             run.space().device.backend() == device::Backend::cuda ? "GPU" : "CPU")) {}

  Report given_end() const { return report(grid_.steps, "", "about", ""); }

  Report lower_bound(const simulation::Forecast& forecast) const {
    Report result = report(steps_to(forecast.least()), "at least ", "at least", "");
    result.text +=
        fmt::format("no forecast: {}. The run gives up at {}, after about {}.\n", forecast.obstacle.value(),
                    format_quantity(grid_.end_time, "s"), format_duration(wall_seconds(grid_.steps)));
    result.json["no_forecast"] = *forecast.obstacle;
    add_range(steps_to(forecast.least()), grid_.steps, result);
    return result;
  }

  Report range(const simulation::Forecast& forecast) const {
    const std::int64_t fewest = steps_to(forecast.least()), most = steps_to(forecast.most());
    Report result = report(
        steps_to(forecast.likely()), "about ", "about",
        fmt::format(": {} of pulse, {} of transit and {} of ring-down", format_quantity(forecast.pulse, "s"),
                    format_quantity(forecast.transit, "s"), format_quantity(forecast.ring_down, "s")));
    result.text +=
        fmt::format("likely range: {} to {} simulated, in {} to {}\n",
                    format_quantity(grid_.time(fewest), "s"), format_quantity(grid_.time(most), "s"),
                    format_duration(wall_seconds(fewest)), format_duration(wall_seconds(most)));
    add_range(fewest, most, result);
    return result;
  }

 private:
  std::int64_t steps_to(double seconds) const {
    return std::llround(std::min(std::ceil(seconds / grid_.step), static_cast<double>(grid_.steps)));
  }
  double wall_seconds(std::int64_t steps) const { return wall_per_step_ * static_cast<double>(steps); }

  Report report(std::int64_t steps, std::string_view before_steps, std::string_view before_time,
                std::string_view parts) const {
    return {fmt::format("steps: {}{}{}, to {}{}\ntime: {} {} on {}, without the monitors\n", before_steps,
                        steps, passes_ > 1 ? fmt::format(" in each of {} passes", passes_) : "",
                        format_quantity(grid_.time(steps), "s"), parts, before_time,
                        format_duration(wall_seconds(steps)), machine_),
            {{"steps", steps},
             {"passes", passes_},
             {"ends_by_itself", grid_.fewest_steps.has_value()},
             {"simulated_time_s", grid_.time(steps)},
             {"estimated_stepping_wall_s", wall_seconds(steps)}}};
  }

  void add_range(std::int64_t fewest, std::int64_t most, Report& report) const {
    report.json["simulated_time_range_s"] = {grid_.time(fewest), grid_.time(most)};
    report.json["stepping_wall_range_s"] = {wall_seconds(fewest), wall_seconds(most)};
  }

  monitors::TimeGrid grid_;
  int passes_;
  double wall_per_step_;  // of all passes
  std::string machine_;
};

}  // namespace

Report forecast_run_time(simulation::FieldSimulation& run) {
  const std::optional<simulation::Forecast> forecast = forecast_of(run);
  const Wording wording(run);
  if (!forecast) return wording.given_end();
  return forecast->obstacle ? wording.lower_bound(*forecast) : wording.range(*forecast);
}

Report advise_on_gpus(simulation::FieldSimulation& run) {
  const dg::Discretisation& space = run.space();
  const double particles = run.pic() != nullptr ? space.ranks.sum(run.pic()->own_count()) : 0;
  const double cost = mean_element_cost(space) +
                      mesh::particle_cost * particles / static_cast<double>(space.part.outline.element_count);
  const simulation::ScalingModel model(device::Backend::cuda, space.scheme, simulation::usual_gpus_per_node,
                                       cost);
  const auto [count, speed_up] =
      worthwhile_gpus({space.part.outline, device::Backend::cuda, space.scheme.order, run.turn_count(),
                       run.settings().solver.batch, run.turn_count()},
                      model);
  return {
      count == 1
          ? "GPUs: by a model of H100s, more than one are not worth using\n"
          : fmt::format(
                "GPUs: by a model of H100s, up to {} are worth using, for {:.1f} times the speed of one\n",
                count, speed_up),
      {{"worthwhile_gpus", count}}};
}

}  // namespace curlew::app
