#include "studies/transient.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew::studies {
namespace {

/// A result that spans turns has a monitor in each, and the latest stands for them all.
void add_results(const std::vector<const monitors::Monitor*>& monitors, std::vector<results::Dataset>& all) {
  for (const monitors::Monitor* monitor : monitors) {
    const auto same = std::ranges::find(all, monitor->result().name, &results::Dataset::name);
    (same != all.end() ? *same : all.emplace_back()) = monitor->result();
  }
}

void serialize_column(const checkpoint::State& state, monitors::Pause pause, simulation::LoopColumn& column) {
  if (state.version() >= 2) state.common("last_instant", column.last_instant);
  // A column that has ended before the pause has missed instants, so it cannot go on to a new end.
  const bool has_ended = column.up_to(pause.instant) < pause.instant;
  pause.has_new_end = pause.has_new_end && !has_ended;
  if (pause.has_new_end) column.last_instant.reset();

  for (int number = 0; monitors::Participant * each : column.participants) {
    each->serialize(state / each->checkpoint_group(number++), pause);
  }
  bool had_blocks = column.convergence != nullptr;  // a new end may have changed this
  state.common("has_blocks", had_blocks);
  if (column.convergence != nullptr) {
    had_blocks ? column.convergence->serialize(state, pause)
               : column.convergence->start_afresh(pause.instant);
  }
}

}  // namespace

TransientStudy::TransientStudy(const simulation::CaseSettings& settings, simulation::Checkpoints& checkpoints,
                               const parallel::Communicator& ranks, Log& log)
    : checkpoints_(checkpoints),
      ranks_(ranks),
      log_(log),
      simulation_(settings, ranks, log, {}, &checkpoints),
      earlier_results_(simulation_.earlier_results()) {}

ExitStatus TransientStudy::run(simulation::RunStorage& storage) {
  storage.begin();
  warnings_of_the_set_up_ = std::ssize(log_.warnings());
  simulation::Resumption& plan = simulation_.plan();
  so_far_.steps = plan.steps_of_earlier_passes;
  for (const std::int64_t first = plan.pass, passes = simulation_.pass_count();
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
  if (!is_first) {
    add_results(monitors(), earlier_results_);
    simulation_.start_pass();
  }
  announce_turns();

  simulation::Resumption& plan = simulation_.plan();
  std::vector<simulation::LoopColumn> columns;
  std::deque<monitors::Convergence> convergences;
  for (const simulation::Column& column : simulation_.columns()) {
    columns.push_back({column.participants});
    if (const std::optional<monitors::Timescales>& times = simulation_.timescales()) {
      ranks_.together([&] {
        columns.back().convergence =
            &convergences.emplace_back(column.solver, plan.grid, *times, column.participants);
      });
    }
  }
  const auto save = [&](const monitors::Pause& pause) {
    plan.instant = pause.instant;
    checkpoints_.save(plan.steps_of_earlier_passes + pause.instant, [&](const checkpoint::State& state) {
      simulation_.save_plan(state);
      serialize(state, pause, columns);
    });
  };
  if (is_first && checkpoints_.resumed()) {
    serialize(*checkpoints_.resumed(), {plan.instant, simulation_.has_new_end()}, columns);
  }
  open_results(storage.workplace());

  const simulation::LoopResult loop = simulation::run_time_loop(
      simulation_.solver(), plan.grid, log_, {columns, &storage.schedule(), save, plan.instant});
  so_far_.add(loop);
  if (plan.grid.fewest_steps && loop.has_finished()) judge_the_end(columns, loop.steps);
  if (!loop.was_stopped) take_results(storage.workplace());
}

void TransientStudy::announce_turns() {
  if (simulation_.turn_count() == 1) return;
  const std::vector<em::Turn>& turns = simulation_.model().turns;
  const int first = simulation_.columns().front().turn, last = simulation_.columns().back().turn;
  log_.info(first == last
                ? fmt::format("turn {} of {}: driving {}", first + 1, turns.size(), turns[first].description)
                : fmt::format("turns {} to {} of {}: driving {}, and {} more", first + 1, last + 1,
                              turns.size(), turns[first].description, last - first));
}

std::vector<const monitors::Monitor*> TransientStudy::monitors() const {
  std::vector<const monitors::Monitor*> all;
  for (const simulation::Column& column : simulation_.columns()) {
    all.insert(all.end(), column.monitors.begin(), column.monitors.end());
  }
  return all;
}

void TransientStudy::open_results(const std::filesystem::path& folder) {
  // A run that goes on beyond its earlier end must not leave the tables of that end behind.
  ranks_.on_root([&] {
    for (const monitors::Monitor* monitor : monitors()) {
      const results::Dataset& result = monitor->result();
      if (result.axes.empty() || result.grows_during_the_run) continue;
      std::filesystem::remove(folder / (result.name + ".csv"));
    }
  });
  for (const simulation::Column& column : simulation_.columns()) {
    for (monitors::Participant* each : column.participants) each->open(folder);
  }
}

void TransientStudy::serialize(const checkpoint::State& file, const monitors::Pause& pause,
                               std::span<simulation::LoopColumn> columns) {
  const checkpoint::State state = file.on(simulation_.space().device, &simulation_.space().part);
  simulation_.solver().serialize(state / "solver");
  for (std::size_t i = 0; i < columns.size(); ++i) {
    serialize_column(i == 0 ? state : state / fmt::format("column_{}", i), pause, columns[i]);
  }

  std::vector<std::string> warnings(log_.warnings().begin() + warnings_of_the_set_up_, log_.warnings().end());
  state.of_root("reports", reports_, warnings);
  if (state.version() >= 2) {
    std::vector<std::optional<double>> losses(reports_.size());
    std::ranges::transform(reports_, losses.begin(), &monitors::SpectralReport::numerical_loss);
    state.of_root("numerical_losses", losses);
    for (std::size_t i = 0; i < reports_.size(); ++i) reports_[i].numerical_loss = losses.at(i);
  }
  if (state.version() >= 2) state.common("gave_up", gave_up_);
  for (std::size_t i = 0; state.is_restoring() && i < warnings.size(); ++i) log_.warn(warnings[i]);
}

void TransientStudy::judge_the_end(std::span<const simulation::LoopColumn> columns, std::int64_t steps) {
  const std::string end = format_quantity(simulation_.grid().time(steps), "s");
  const auto has_converged = [](const simulation::LoopColumn& column) {
    return column.convergence->error() <= monitors::Convergence::tolerance;
  };
  if (std::ranges::all_of(columns, has_converged)) return log_.info("converged at t = " + end);
  gave_up_ = true;
  log_.warn(fmt::format(
      "the run gave up at t = {}, since something still rings. For a sharp resonance, give a later end_time.",
      end));
}

void TransientStudy::take_results(const std::filesystem::path& folder) {
  for (const monitors::Monitor* monitor : monitors()) {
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
      {"turns", simulation_.turn_count()},
      {"batch", space.scheme.columns},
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
  for (const simulation::Column& column : simulation_.columns()) {
    for (const monitors::Participant* each : column.participants) each->add_to(summary);
  }
}

std::vector<results::Dataset> TransientStudy::results() const {
  std::vector<results::Dataset> all = earlier_results_;
  add_results(monitors(), all);
  for (results::Dataset& result : particle_datasets(settings_)) all.push_back(std::move(result));
  return all;
}

}  // namespace curlew::studies
