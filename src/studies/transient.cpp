#include "studies/transient.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew::studies {

TransientStudy::TransientStudy(const simulation::CaseSettings& settings, simulation::Checkpoints& checkpoints,
                               const parallel::Communicator& ranks, Log& log)
    : settings_(settings),
      checkpoints_(checkpoints),
      ranks_(ranks),
      log_(log),
      simulation_(settings, ranks, log, {}, &checkpoints) {}

ExitStatus TransientStudy::run(simulation::RunStorage& storage) {
  storage.begin();
  warnings_of_the_set_up_ = std::ssize(log_.warnings());
  simulation::Resumption& plan = simulation_.plan();
  so_far_.steps = plan.steps_of_earlier_passes;
  for (const std::int64_t first = plan.pass, passes = pass_count(settings_);
       plan.pass < passes && so_far_.has_finished(); ++plan.pass) {
    run_pass(storage, plan.pass == first);
    plan.steps_of_earlier_passes = so_far_.steps;
    plan.instant = 0;
  }
  device_bytes_ = ranks_.max(static_cast<double>(simulation_.space().device.peak_bytes()));
  if (so_far_.error) throw parallel::SharedError(*so_far_.error, so_far_.status);
  return so_far_.was_stopped ? ExitStatus::stopped : gave_up_ ? ExitStatus::unconverged : ExitStatus::done;
}

void TransientStudy::run_pass(simulation::RunStorage& storage, bool is_first) {
  simulation::Resumption& plan = simulation_.plan();
  const std::vector<monitors::Monitor*> monitors =
      plan.pass == 0 ? simulation_.monitors() : start_later_pass(static_cast<int>(plan.pass));
  simulation::LoopParts parts{
      .participants = plan.pass == 0 ? simulation_.participants()
                                     : std::vector<monitors::Participant*>(monitors.begin(), monitors.end()),
      .schedule = &storage.schedule(),
      .first_instant = plan.instant};
  parts.save = [&](const monitors::Pause& pause) {
    plan.instant = pause.instant;
    checkpoints_.save(plan.steps_of_earlier_passes + pause.instant, [&](const checkpoint::State& state) {
      simulation_.save_plan(state);
      serialize(state, pause, parts);
    });
  };
  std::optional<monitors::Convergence> convergence;
  if (const std::optional<monitors::Timescales>& times = simulation_.timescales()) {
    ranks_.together([&] {
      parts.convergence = &convergence.emplace(simulation_.solver(), plan.grid, *times, parts.participants);
    });
  }

  const std::filesystem::path& folder = storage.workplace();
  if (is_first) {
    if (checkpoints_.resumed()) {
      serialize(*checkpoints_.resumed(), {plan.instant, simulation_.has_new_end()}, parts);
    }
    // A run that goes on beyond its earlier end must not leave the tables of that end behind.
    ranks_.on_root([&] {
      for (const monitors::Monitor* monitor : monitors) {
        const results::Dataset& result = monitor->result();
        if (result.axes.empty() || result.grows_during_the_run) continue;
        std::filesystem::remove(folder / (result.name + ".csv"));
      }
    });
    for (monitors::Participant* each : parts.participants) each->open(folder);
  }

  const simulation::LoopResult loop = simulation::run_time_loop(simulation_.solver(), plan.grid, log_, parts);
  so_far_.add(loop);
  if (plan.grid.fewest_steps && loop.has_finished()) judge_the_end(convergence.value(), loop.steps);
  if (!loop.was_stopped) take_results(monitors, folder);
}

void TransientStudy::serialize(const checkpoint::State& file, const monitors::Pause& pause,
                               const simulation::LoopParts& parts) {
  const checkpoint::State state = file.on(simulation_.space().device, &simulation_.space().part);
  simulation_.solver().serialize(state / "solver");
  for (int number = 0; monitors::Participant * each : parts.participants) {
    each->serialize(state / each->checkpoint_group(number++), pause);
  }
  bool had_blocks = parts.convergence != nullptr;  // a new end may have changed this
  state.common("has_blocks", had_blocks);
  if (parts.convergence != nullptr) {
    had_blocks ? parts.convergence->serialize(state, pause) : parts.convergence->start_afresh(pause.instant);
  }

  std::vector<std::string> warnings(log_.warnings().begin() + warnings_of_the_set_up_, log_.warnings().end());
  state.of_root("reports", reports_, warnings);
  if (state.version() >= 2) state.common("gave_up", gave_up_);
  for (std::size_t i = 0; state.is_restoring() && i < warnings.size(); ++i) log_.warn(warnings[i]);
}

void TransientStudy::judge_the_end(const monitors::Convergence& convergence, std::int64_t steps) {
  const std::string end = format_quantity(simulation_.grid().time(steps), "s");
  if (convergence.error() <= monitors::Convergence::tolerance) return log_.info("converged at t = " + end);
  gave_up_ = true;
  log_.warn(fmt::format(
      "the run gave up at t = {}, since something still rings. For a sharp resonance, give a later end_time.",
      end));
}

void TransientStudy::take_results(const std::vector<monitors::Monitor*>& monitors,
                                  const std::filesystem::path& folder) {
  for (const monitors::Monitor* monitor : monitors) {
    if (auto report = monitor->report()) reports_.push_back(std::move(*report));
    so_far_.noting_failure([&] {
      ranks_.on_root([&] {
        if (monitor->result().values) monitor->result().write_csv(folder);
      });
    });
  }
}

std::string TransientStudy::describe_effort(double /*wall_seconds*/) const {
  return fmt::format(": {} in {}, at {:.3g} GDOF/s",
                     counted(so_far_.steps - checkpoints_.resumed_step(), "step", "steps"),
                     format_duration(so_far_.wall_seconds), so_far_.gdof_per_second);
}

void TransientStudy::add_to(results::Json& summary) const {
  const dg::Discretisation& space = simulation_.space();
  summary.update({
      {"tetrahedra", space.part.outline.element_count},
      {"order", space.scheme.order},
      {"precision", name_of(space.scheme.precision, dg::precision_names)},
      {"pipeline", name_of(space.scheme.pipeline, dg::pipeline_names)},
      {"steps", so_far_.steps},
      {"integrator", name_of(space.scheme.integrator, dg::integrator_names)},
      {"time_levels", space.part.outline.level_count()},
      {"stages_per_step", dg::Integrator::of(space.scheme.integrator).stage_count()},
      {"time_step_s", simulation_.grid().step},
      {"stepping_wall_s", so_far_.wall_seconds},
      {"gdof_per_s", so_far_.gdof_per_second},
      {"device_memory_bytes", static_cast<std::int64_t>(device_bytes_)},
  });
  settings_.em.material_fits.add_to(summary);
  for (const monitors::SpectralReport& report : reports_) report.add_to(summary);
  for (const monitors::Participant* each : simulation_.participants()) each->add_to(summary);
}

std::vector<results::Dataset> TransientStudy::results() const {
  std::vector<results::Dataset> all;
  for (const monitors::Monitor* monitor : simulation_.monitors()) all.push_back(monitor->result());
  for (results::Dataset& result : particle_datasets(settings_)) all.push_back(std::move(result));
  return all;
}

}  // namespace curlew::studies
