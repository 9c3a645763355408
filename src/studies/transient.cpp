#include "studies/transient.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "parallel/archive.hpp"
#include "parallel/watchdog.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew::studies {
namespace {

/// An error that a user would not expect without being told.
constexpr double rough = 0.02;

std::vector<results::Dataset> results_of(const monitors::Monitor& monitor) {
  std::vector<results::Dataset> all = monitor.further_results();
  all.insert(all.begin(), monitor.result());
  return all;
}

/// A result that spans turns has a monitor in each, and the latest stands for them all.
void add_results(const std::vector<const monitors::Monitor*>& monitors, std::vector<results::Dataset>& all) {
  for (const monitors::Monitor* monitor : monitors) {
    for (const results::Dataset& result : results_of(*monitor)) {
      const auto same = std::ranges::find(all, result.name, &results::Dataset::name);
      (same != all.end() ? *same : all.emplace_back()) = result;
    }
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
      balance_(settings, log),
      estimates_(refines(settings)) {
  build(settings, {});
  if (!checkpoints.resumed() && !settings.partition && balances() && balance_.could_gain()) {
    partition_anew(settings);
  }
}

void TransientStudy::build(const simulation::CaseSettings& settings, simulation::ModelOptions options) {
  const Stopwatch clock;
  simulation_.emplace(settings, ranks_, log_, std::move(options), &checkpoints_);
  transports_ = simulation_->solver().transports();
  backend_ = simulation_->space().device.backend();
  if (balances()) balance_.watch(*simulation_, clock.seconds());
}

void TransientStudy::partition_anew(const simulation::CaseSettings& settings) {
  log_.info(
      fmt::format("balance: the particles make a step {:.2f} times as long as it need be, so the mesh is "
                  "partitioned anew",
                  balance_.imbalance()));
  simulation::ModelOptions options{.particles = balance_.counts_at_root()};
  constexpr double slower_than_a_step = 12, usual_stall_limit = 300;
  parallel::Watchdog watchdog(ranks_);
  watchdog.expect_within(slower_than_a_step *
                         std::max(settings.checkpoint.stall_limit.value_or(0), usual_stall_limit));
  try {
    log_.muted([&] { build(settings, std::move(options)); });
    ++new_partitions_;
  } catch (const parallel::SharedError& error) {
    log_.warn(fmt::format("the run goes on without balancing its particles: {}", error.what()));
    balance_.give_up();
    log_.muted([&] { build(settings, {}); });
  }
}

ExitStatus TransientStudy::run(simulation::RunStorage& storage) {
  if (!storage.has_begun()) storage.begin();
  const ExitStatus status = step_to_the_end(storage);
  ranks_.on_root([&] { publish_estimates(storage.workplace()); });
  // A coarse mesh is its user's choice, but nobody chooses a port that fails.
  const bool fails = ranks_.max(estimates_.of_the_model()) > rough || is_unresolved();
  return status == ExitStatus::done && fails ? ExitStatus::unconverged : status;
}

void TransientStudy::estimate_the_static_field() {
  const std::optional<simulation::StaticError>& error = simulation_->static_error();
  if (!error) return;
  estimates_.add(*error, simulation_->space().part);
  estimates_.gather(simulation_->groups());
  device_bytes_ = ranks_.sum(static_cast<double>(simulation_->space().device.peak_bytes()));
}

bool TransientStudy::is_unresolved() const {
  const auto has_one = [](const simulation::Column& column) {
    return std::ranges::any_of(column.participants, &monitors::Participant::is_unresolved);
  };
  return ranks_.max(std::ranges::any_of(simulation_->columns(), has_one) ? 1 : 0) > 0;
}

void TransientStudy::publish_estimates(const std::filesystem::path& folder) const {
  for (const results::Dataset& result : results()) {
    const auto found = estimates_.all().find(result.name);
    if (found == estimates_.all().end()) continue;
    const simulation::ErrorEstimate& estimate = found->second;
    if (estimate.curves.are_modes) result.write_csv(folder);
    const bool needs_advice = estimate.of_the_mesh() > rough && !simulation_->settings().solver.accuracy;
    log_.info(fmt::format(
        "{}: the estimated error is {:.2g}%{}{}", result.name, 100 * estimate.total(),
        estimate.has_frequencies ? fmt::format(", and {:.2g}% in frequency", 100 * estimate.in_frequency())
                                 : "",
        needs_advice ? R"(. With an "accuracy" under [solver], curlew refines until it is less.)" : ""));
  }
}

simulation::TimeLoop& TransientStudy::first_loop(simulation::RunStorage& storage) {
  if (pass_) return *pass_->loop;
  workplace_ = storage.workplace();
  if (!storage.schedule().has_room()) balance_.give_up();
  warnings_of_the_set_up_ = std::ssize(log_.warnings());
  so_far_.steps = simulation_->plan().steps_of_earlier_passes;
  open_pass(storage, true);
  return *pass_->loop;
}

ExitStatus TransientStudy::step_to_the_end(simulation::RunStorage& storage) {
  for (first_loop(storage);;) {
    simulation::LoopResult loop = finish_pass();
    if (loop.needs_new_partition && !loop.error) {
      checkpoints_.reopen(so_far_.steps + std::exchange(loop.steps, 0));
      loop.was_stopped = false;
      so_far_.add(loop);
      partition_anew(simulation::CaseSettings(simulation_->settings()));
      open_pass(storage, true);
      continue;
    }
    so_far_.add(loop);
    simulation::Resumption& plan = simulation_->plan();
    if (!so_far_.has_finished() || plan.pass + 1 == simulation_->pass_count()) break;
    add_results(monitors(), earlier_results_);
    described_turns_ = simulation_->first_turn() + plan.columns;
    ++plan.pass;
    plan.steps_of_earlier_passes = so_far_.steps;
    plan.instant = 0;
    simulation_->groups().together([&] { simulation_->start_pass(); });
    open_pass(storage, false);
  }
  device_bytes_ = ranks_.max(static_cast<double>(simulation_->space().device.peak_bytes()));
  if (so_far_.error) throw parallel::SharedError(*so_far_.error, so_far_.status);
  ranks_.on_root([&] {
    if (so_far_.was_stopped) return;
    const simulation::CaseSettings& settings = simulation_->settings();
    const bool has_converged = !gave_up_ && !settings.solver.length.end_time && !settings.solver.length.steps;
    estimates_.conclude(plain_results(), reports_, settings, has_converged);
  });
  return so_far_.was_stopped ? ExitStatus::stopped : gave_up_ ? ExitStatus::unconverged : ExitStatus::done;
}

void TransientStudy::open_pass(simulation::RunStorage& storage, bool restores) {
  announce_turns();
  const simulation::Resumption& plan = simulation_->plan();
  const parallel::RankGroups& groups = simulation_->groups();
  pass_ = std::make_unique<Pass>();
  std::vector<simulation::LoopColumn>& columns = pass_->columns;
  groups.together([&] {
    if (groups.has_root()) {
      std::ranges::move(simulation_->describe_results_since(described_turns_),
                        std::back_inserter(earlier_results_));
    }
    for (const simulation::Column& column : simulation_->columns()) {
      columns.push_back({column.participants});
      if (const std::optional<monitors::Timescales>& times = simulation_->timescales()) {
        groups.own().together([&] {
          columns.back().convergence =
              &pass_->convergences.emplace_back(column.solver, plan.grid, *times, column.participants);
        });
      }
    }
    if (restores && checkpoints_.resumed()) {
      serialize(checkpoints_.resumed()->among(groups.own()), {plan.instant, simulation_->has_new_end()},
                columns);
    }
    open_results(storage.workplace());
  });
  if (restores && checkpoints_.resumed()) simulation_->share_restored_pools();

  pass_->loop = simulation::TimeLoop::start(
      simulation_->solver(), plan.grid, log_,
      {.columns = columns,
       .schedule = &storage.schedule(),
       .save = [this](const monitors::Pause& pause) { save(pause, pass_->columns); },
       .first_instant = plan.instant,
       .groups = &groups,
       .after_closing = [this](int group) { simulation_->hand_on_pools(group); },
       .balance = balances() ? &balance_ : nullptr});
}

simulation::LoopResult TransientStudy::finish_pass() {
  simulation::LoopResult loop = pass_->loop->finish();
  gather_warnings();
  if (simulation_->grid().fewest_steps && loop.has_finished()) judge_the_end(pass_->columns, loop.steps);
  if (!loop.was_stopped) take_results(workplace_, loop);
  pass_.reset();
  return loop;
}

void TransientStudy::save(const monitors::Pause& pause, std::span<simulation::LoopColumn> columns) {
  simulation::Resumption& plan = simulation_->plan();
  plan.instant = pause.instant;
  gather_warnings();
  const Stopwatch clock;
  checkpoints_.save(plan.steps_of_earlier_passes + pause.instant, simulation_->groups(),
                    [&](const checkpoint::State& state) {
                      if (simulation_->groups().has_root()) simulation_->save_plan(state);
                      serialize(state, pause, columns);
                    });
  if (balances()) balance_.note_checkpoint(clock.seconds());
}

void TransientStudy::announce_turns() {
  if (simulation_->turn_count() == 1) return;
  const std::vector<em::Turn>& turns = simulation_->model().turns;
  const int first = simulation_->first_turn();
  const int last = std::min(first + simulation_->plan().columns, simulation_->turn_count()) - 1;
  log_.info(first == last
                ? fmt::format("turn {} of {}: driving {}", first + 1, turns.size(), turns[first].description)
                : fmt::format("turns {} to {} of {}: driving {}, and {} more", first + 1, last + 1,
                              turns.size(), turns[first].description, last - first));
}

std::vector<const monitors::Monitor*> TransientStudy::monitors() const {
  std::vector<const monitors::Monitor*> all;
  for (const simulation::Column& column : simulation_->columns()) {
    all.insert(all.end(), column.monitors.begin(), column.monitors.end());
  }
  return all;
}

void TransientStudy::open_results(const std::filesystem::path& folder) {
  // A run that goes on beyond its earlier end must not leave the tables of that end behind.
  simulation_->groups().own().on_root([&] {
    for (const monitors::Monitor* monitor : monitors()) {
      const results::Dataset& result = monitor->result();
      if (result.axes.empty() || result.grows_during_the_run) continue;
      std::filesystem::remove(folder / (result.name + ".csv"));
    }
  });
  for (const simulation::Column& column : simulation_->columns()) {
    for (monitors::Participant* each : column.participants) each->open(folder);
  }
}

void TransientStudy::serialize(const checkpoint::State& file, const monitors::Pause& pause,
                               std::span<simulation::LoopColumn> columns) {
  const checkpoint::State state = file.on(simulation_->space().device, &simulation_->space().part);
  for (auto own = columns.begin(); const simulation::Column& column : simulation_->columns()) {
    const int place = column.turn - simulation_->first_turn();
    const checkpoint::State its = place == 0 ? state : state / fmt::format("column_{}", place);
    column.solver.serialize(its / "solver");
    serialize_column(its, pause, *own++);
  }
  if (state.is_restoring() || simulation_->groups().has_root()) serialize_outcomes(state);
}

void TransientStudy::serialize_outcomes(const checkpoint::State& state) {
  std::vector<std::string> warnings(log_.warnings().begin() + warnings_of_the_set_up_, log_.warnings().end());
  state.of_root("reports", reports_, warnings);
  if (state.version() >= 2) {
    std::vector<std::optional<double>> losses(reports_.size());
    std::ranges::transform(reports_, losses.begin(), &monitors::SpectralReport::numerical_loss);
    state.of_root("numerical_losses", losses);
    for (std::size_t i = 0; i < reports_.size(); ++i) reports_[i].numerical_loss = losses.at(i);
  }
  if (state.version() >= 2) state.common("gave_up", gave_up_);
  if (has_estimates(simulation_->settings())) estimates_.serialize(state);
  log_.warn_of_new(warnings);
}

void TransientStudy::gather_warnings() {
  const std::vector<std::string> own(log_.warnings().begin() + warnings_of_the_set_up_,
                                     log_.warnings().end());
  for (const std::string& message : simulation_->groups().all_gather(parallel::to_message(own))) {
    log_.warn_of_new(parallel::from_message<std::vector<std::string>>(message));
  }
}

void TransientStudy::judge_the_end(std::span<const simulation::LoopColumn> columns, std::int64_t steps) {
  const std::string end = format_quantity(simulation_->grid().time(steps), "s");
  const auto has_converged = [](const simulation::LoopColumn& column) {
    return column.convergence->error() <= monitors::Convergence::tolerance;
  };
  if (ranks_.max(std::ranges::any_of(monitors(), &monitors::Monitor::has_given_up) ? 1 : 0) > 0) {
    gave_up_ = true;
    return;
  }
  if (ranks_.min(std::ranges::all_of(columns, has_converged) ? 1 : 0) == 1) {
    return log_.info("converged at t = " + end);
  }
  gave_up_ = true;
  log_.warn(fmt::format(
      "the run gave up at t = {}, since something still rings. For a sharp resonance, give a later end_time.",
      end));
}

void TransientStudy::take_results(const std::filesystem::path& folder, simulation::LoopResult& loop) {
  const parallel::RankGroups& groups = simulation_->groups();
  // A report's own list of fields is that of checkpoint format 1, which lacks the loss.
  using Reports = std::vector<std::pair<monitors::SpectralReport, std::optional<double>>>;
  Reports own;
  for (const monitors::Monitor* monitor : monitors()) {
    if (const auto report = monitor->report()) own.emplace_back(*report, report->numerical_loss);
    loop.noting_failure([&] {
      groups.own().on_root([&] {
        for (const results::Dataset& result : results_of(*monitor)) {
          if (result.values) result.write_csv(folder);
        }
      });
    });
  }
  loop.share_among(groups);
  if (!loop.error && has_estimates(simulation_->settings())) {
    groups.together([&] {
      for (const simulation::Column& column : simulation_->columns()) {
        estimates_.add(*column.error_meter, column.monitors);
      }
    });
    estimates_.gather(groups);
  }
  if (!loop.error) estimate_the_static_field();
  for (const std::string& message : groups.all_gather(parallel::to_message(own))) {
    for (const auto& [report, loss] : parallel::from_message<Reports>(message)) {
      reports_.emplace_back(report).numerical_loss = loss;
    }
  }
}

std::string TransientStudy::describe_effort(double /*wall_seconds*/) const {
  return fmt::format(": {} in {}, at {:.3g} GDOF/s",
                     counted(so_far_.steps - checkpoints_.resumed_step(), "step", "steps"),
                     format_duration(so_far_.wall_seconds), so_far_.gdof_per_second);
}

void TransientStudy::add_to(results::Json& summary) const {
  if (!simulation_) return;
  const dg::Discretisation& space = simulation_->space();
  std::vector<std::string> transports;
  transports.reserve(transports_.size());
  for (const parallel::TransportKind kind : transports_) {
    transports.push_back(name_of(kind, parallel::transport_names));
  }
  summary.update({
      {"tetrahedra", space.part.outline.element_count},
      {"order", space.scheme.order},
      {"precision", name_of(space.scheme.precision, dg::precision_names)},
      {"pipeline", name_of(space.scheme.pipeline, dg::pipeline_names)},
      {"steps", so_far_.steps},
      {"turns", simulation_->turn_count()},
      {"batch", space.scheme.columns},
      {"groups", simulation_->groups().count()},
      {"halo", transports},
      {"integrator", name_of(space.scheme.integrator, dg::integrator_names)},
      {"time_levels", space.part.outline.level_count()},
      {"stages_per_step", dg::Integrator::of(space.scheme.integrator).stage_count()},
      {"time_step_s", simulation_->grid().step},
      {"stepping_wall_s", so_far_.wall_seconds},
      {"gdof_per_s", so_far_.gdof_per_second},
      {"device_memory_bytes", static_cast<std::int64_t>(device_bytes_)},
  });
  if (ranks_.size() > 1 && !simulation_->settings().particles.empty()) {
    summary.update({{"imbalance", balance_.imbalance()}, {"new_partitions", new_partitions_}});
  }
  simulation_->settings().em.material_fits.add_to(summary);
  for (const monitors::SpectralReport& report : reports_) report.add_to(summary);
  estimates_.add_to(summary);
  for (const simulation::Column& column : simulation_->columns()) {
    for (const monitors::Participant* each : column.participants) each->add_to(summary);
  }
}

std::vector<results::Chapter> TransientStudy::chapters() const {
  if (!simulation_) return {};
  return {{"Model", {simulation_->picture()}}};
}

std::vector<results::Dataset> TransientStudy::results() const {
  std::vector<results::Dataset> all = plain_results();
  for (results::Dataset& result : all) estimates_.annotate(result);
  return all;
}

std::vector<results::Dataset> TransientStudy::plain_results() const {
  std::vector<results::Dataset> all = earlier_results_;
  if (!simulation_) return all;
  add_results(monitors(), all);
  // The first turn's come first, in the case's order, whichever pass or group has made them.
  const std::vector<monitors::MonitorRecipe>& recipes = simulation_->settings().monitors;
  std::ranges::stable_sort(all, {}, [&](const results::Dataset& result) {
    return std::ranges::find(recipes, result.name,
                             [](const monitors::MonitorRecipe& each) { return each.settings.name; });
  });
  for (results::Dataset& result : particle_datasets(simulation_->settings())) {
    all.push_back(std::move(result));
  }
  for (results::Dataset& result : all) result.folder = workplace_;
  return all;
}

}  // namespace curlew::studies
