#include "simulation/field_run.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/text.hpp"
#include "coupling/clusters.hpp"
#include "coupling/snapshots.hpp"
#include "monitors/growth_guard.hpp"
#include "report/report.hpp"
#include "simulation/advice.hpp"
#include "simulation/approximations.hpp"
#include "simulation/disk_room.hpp"
#include "simulation/summary.hpp"
#include "simulation/time_plan.hpp"

namespace curlew {
namespace {

bool tallies_on_its_mesh(const CaseSettings& settings) {
  return std::any_of(settings.tallies.begin(), settings.tallies.end(), [](const TallySettings& tally) {
    return std::holds_alternative<SolverCells>(tally.cells);
  });
}

}  // namespace

FieldRun::FieldRun(const CaseSettings& settings, const Communicator& ranks, Log& log,
                   const MeshInspector& inspect, Checkpoints* checkpoints)
    : settings_(settings),
      ranks_(ranks),
      log_(log),
      checkpoints_(checkpoints),
      model_(
          settings, plan_, ranks, log,
          [&](const Mesh& mesh) {
            if (inspect) inspect(mesh);
            if (tallies_on_its_mesh(settings)) whole_mesh_ = mesh;
          },
          resumes() ? checkpoints : nullptr) {
  ranks.together([&] { applied_ = load_applied_fields(settings.applied_fields, log); });
  if (!settings.particles.empty()) {
    swarm_.emplace(
        SwarmSettings{settings.particles, settings.swim, applied_, settings.tallies, settings.seed}, solver(),
        log);
  }
  add_monitors();
  const TimePlan times = plan_time(settings, solver().space(), swarm(),
                                   resumes() ? std::optional(plan_.grid) : std::nullopt, model_.limit, log);
  timescales_ = times.timescales;
  has_new_end_ = resumes() && !times.grid.ends_like(plan_.grid);
  const TimeGrid earlier = std::exchange(plan_.grid, times.grid);
  if (has_new_end_) ranks.together([&] { check_new_end(earlier); });

  model_.start_fields(resumes() ? InitialFields{} : settings.initial, log);
  if (swarm_) swarm_->start(grid(), std::exchange(whole_mesh_, std::nullopt), model_.feeds->driven_elements);
  for (int stream = 0; const ClusterSettings& set : settings.clusters) {
    auto clusters = std::make_unique<Clusters>(
        set, stream++,
        ClusterContext{settings.swim, applied_, &solver(), settings.solver.precision == Precision::float64,
                       settings.seed, *model_.device, ranks});
    clusters->start(grid());
    monitors_.push_back(std::move(clusters));
  }
  if (settings.has_pml() && !settings.particles_drive_the_field()) {
    monitors_.push_back(make_growth_guard(solver(), settings.sources));
  }
  resolution_ = find_resolution(settings, solver().space());
  if (!resumes()) advise_on_the_start(settings, solver(), log);
  advise(settings, solver(), grid(), resolution_, log);
  ranks.together([&] {
    for (const SourceSettings& source : settings.sources) source.waveform.check(grid().end_time, grid().step);
    for (const auto& monitor : monitors_) monitor->plan(grid(), log);
  });
  // A check knows no output folder, and the run may go to a larger disk.
  ranks.on_root([&] {
    if (checkpoints != nullptr) return;
    if (const auto shortage = DiskRoom(settings, size(), ".").shortage()) log.warn(*shortage);
  });
}

void FieldRun::add_monitors() {
  for (const MonitorSettings& monitor : settings_.monitors) {
    if (const auto* kind = monitor.part<SParameterSettings>()) {
      sweep_ = {monitors_.size(), kind->reference.value()};
    }
    monitors_.push_back(make_monitor(monitor, {solver(), *model_.feeds, swarm()}));
    if (swarm_ && std::holds_alternative<FieldsSettings>(monitor.kind)) {
      monitors_.push_back(make_snapshots(monitor, *swarm_, ranks_));
    }
  }
}

void FieldRun::check_new_end(const TimeGrid& earlier) const {
  if (grid().steps < plan_.instant || !grid().is_regular(plan_.instant)) {
    checkpoints_->refuse(fmt::format("it is at {}, and the run now ends before that",
                                     format_quantity(static_cast<double>(plan_.instant) * grid().step, "s")));
  }
  if (plan_.pass > 0) {
    checkpoints_->refuse(
        "the run's end has changed, but the first port's turn is over, and all must last as long");
  }
  for (const ParticleSettings& set : settings_.particles) {
    if (set.current) {
      checkpoints_->refuse(fmt::format(
          "the run's end has changed, and \"{}\" spreads its count over the whole run", set.name));
    }
  }
  for (const MonitorSettings& monitor : settings_.monitors) {
    if (monitor.part<ResonancesSettings>() != nullptr && !earlier.fewest_steps &&
        grid().steps < earlier.steps) {
      checkpoints_->refuse(
          fmt::format("the run now ends sooner, and \"{}\" has laid out its time", monitor.name));
    }
    const auto* const spectrum = monitor.part<SpectrumSettings>();
    const auto* const sine =
        spectrum != nullptr && spectrum->reference ? spectrum->reference->as<RampedSine>() : nullptr;
    if (sine == nullptr) continue;
    constexpr double fewest_periods = 3;
    const double needed = grid().time(plan_.instant) + fewest_periods / sine->frequency;
    if (grid().end_time >= needed) continue;
    checkpoints_->refuse(fmt::format(
        "with another end, \"{}\" sums its sine anew, and the run ends before the {} that this needs",
        monitor.name, format_quantity(needed, "s")));
  }
}

std::span<const std::unique_ptr<Monitor>> FieldRun::start_pass() {
  if (plan_.pass == 0) return monitors_;
  std::vector<Port>& ports = model_.feeds->ports;
  log_.info(fmt::format("driving port {} of {}", plan_.pass + 1, ports.size()));
  for (Port& port : ports) port.stop_driving();
  ports[plan_.pass].drive(sweep_->pulse, 1);
  solver().clear();
  Log quiet;
  monitors_[sweep_->monitor]->plan(grid(), quiet);
  return std::span(monitors_).subspan(sweep_->monitor, 1);
}

void FieldRun::keep(const State& file, const Pause& pause, const LoopParts& parts) {
  const State state = file.on(*model_.device, &model_.part);
  solver().keep(state / "solver");
  if (swarm_) swarm_->keep(state / "particles", pause.instant);
  for (int number = 0; const auto& monitor : parts.monitors) {
    monitor->keep(state / fmt::format("monitors/{}", number++), pause);
  }
  bool had_blocks = parts.convergence != nullptr;  // with another end, that may have changed
  state.common("has_blocks", had_blocks);
  if (parts.convergence != nullptr) {
    had_blocks ? parts.convergence->keep(state, pause) : parts.convergence->start_afresh(pause.instant);
  }

  std::vector<std::string> warnings(log_.warnings().begin() + warnings_of_the_set_up_, log_.warnings().end());
  state.of_root("reports", reports_, warnings);
  if (state.version() >= 2) state.common("gave_up", gave_up_);
  for (std::size_t i = 0; state.is_restoring() && i < warnings.size(); ++i) log_.warn(warnings[i]);
}

void FieldRun::save(const Pause& pause, const LoopParts& parts) {
  plan_.instant = pause.instant;
  Resumption plan = plan_;
  for (int index = 0; model_.part.outline.level_count() > 1 && index < model_.part.size(); ++index) {
    plan.levels.push_back({model_.part.elements[index].number.value(), model_.part.elements[index].level});
  }
  checkpoints_->save(plan_.steps_of_earlier_passes + pause.instant, [&](const State& state) {
    plan.keep(state);
    save_approximations(settings_, state);
    keep(state, pause, parts);
  });
}

LoopResult FieldRun::run_pass(RunStorage& storage, bool is_first) {
  LoopParts parts{.monitors = start_pass(),
                  .swarm = swarm(),
                  .schedule = &storage.schedule(),
                  .first_instant = plan_.instant};
  parts.save = [&](const Pause& pause) { save(pause, parts); };
  std::optional<Convergence> convergence;
  if (timescales_) {
    ranks_.together(
        [&] { parts.convergence = &convergence.emplace(solver(), grid(), *timescales_, parts.monitors); });
  }
  if (is_first) {
    if (checkpoints_->resumed()) keep(*checkpoints_->resumed(), {plan_.instant, has_new_end_}, parts);
    for (const auto& monitor : parts.monitors) monitor->open(storage.workplace());
  }

  LoopResult loop = run_time_loop(solver(), grid(), log_, parts);
  if (!grid().fewest_steps || !loop.has_finished()) return loop;
  const std::string end = format_quantity(grid().time(loop.steps), "s");
  if (convergence->error() <= Convergence::tolerance) {
    log_.info("converged at t = " + end);
  } else {
    gave_up_ = true;
    log_.warn(
        fmt::format("the run gave up at t = {}, since something still rings. For a sharp resonance, give a "
                    "later end_time.",
                    end));
  }
  return loop;
}

void FieldRun::run_passes(RunStorage& storage, LoopResult& so_far) {
  const std::int64_t passes = sweep_ ? std::ssize(model_.feeds->ports) : 1, first = plan_.pass;
  so_far.steps = plan_.steps_of_earlier_passes;
  for (; plan_.pass < passes && so_far.has_finished(); ++plan_.pass) {
    so_far.add(run_pass(storage, plan_.pass == first));
    for (const auto& monitor :
         plan_.pass == 0 ? std::span(monitors_) : std::span(monitors_).subspan(sweep_->monitor, 1)) {
      if (auto report = monitor->report(); report && !so_far.was_stopped) {
        reports_.push_back(std::move(*report));
      }
    }
    plan_.steps_of_earlier_passes = so_far.steps;
    plan_.instant = 0;
  }
}

RunSize FieldRun::size() const {
  RunSize size = RunSize::of(settings_);
  size.elements = static_cast<double>(model_.part.outline.element_count);
  size.step = grid().step;
  // Only the first pass writes series.
  const std::int64_t steps = plan_.pass > 0 ? 0 : grid().fewest_steps.value_or(grid().steps) - plan_.instant;
  size.duration = grid().step * static_cast<double>(std::max<std::int64_t>(steps, 0));
  return size;
}

ExitStatus FieldRun::run(RunStorage& storage, const Stopwatch& clock) {
  storage.claim(size());
  storage.begin();
  const std::filesystem::path folder = storage.workplace();
  warnings_of_the_set_up_ = std::ssize(log_.warnings());
  RunSummary summary{
      .grid = grid(), .fits = settings_.fits, .resumed_from_step = checkpoints_->resumed_step()};
  std::optional<std::string>& error = summary.loop.error;
  ExitStatus& status = summary.loop.status;
  const auto write = [&] {
    summary.wall_seconds = clock.seconds();
    summary.spectra = reports_;
    summary.gave_up = gave_up_;
    write_summary(folder, solver().space(), summary, log_);
  };

  try {
    run_passes(storage, summary.loop);
    if (swarm_ && summary.loop.has_finished()) summary.particles = swarm_->finish(folder);
  } catch (const SharedError& shared) {
    if (!error) status = shared.status();
    error = error.value_or(shared.what());
  } catch (const std::exception& own) {
    // A fault of the device, which only this rank knows of. It is about to end them all.
    error = as_error(own).what();
    write();
    throw;
  }

  summary.device_bytes = ranks_.max(static_cast<double>(model_.device->peak_bytes()));
  try {
    ranks_.on_root([&] {
      write();
      write_report(settings_, folder, log_);
    });
  } catch (const SharedError& unwritten) {
    error = error.value_or(unwritten.what());  // the first cause says more
  }
  if (error) throw SharedError(*error, status);
  if (summary.loop.was_stopped) {
    log_.info(describe_stop(storage.schedule(), summary.loop.steps, storage.folder()));
    return ExitStatus::stopped;
  }
  storage.finish(gave_up_);
  if (gave_up_) {
    log_.info(fmt::format("gave up after {}. The results in {} have not converged",
                          counted(summary.loop.steps, "step", "steps"), storage.folder().string()));
    return ExitStatus::unconverged;
  }
  log_.info(fmt::format("finished: {} in {}, at {:.3g} GDOF/s. The results are in {}",
                        counted(summary.loop.steps - summary.resumed_from_step, "step", "steps"),
                        format_duration(summary.loop.wall_seconds), summary.loop.gdof_per_second,
                        storage.folder().string()));
  return ExitStatus::done;
}

}  // namespace curlew
