#include "simulation/model/field_simulation.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "em/beam/bunch.hpp"
#include "monitors/growth_guard.hpp"
#include "monitors/trial_fields.hpp"
#include "parallel/gather.hpp"
#include "particles/clusters/clusters.hpp"
#include "particles/pic/snapshots.hpp"
#include "particles/processes/multipacting.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/approximations.hpp"
#include "simulation/model/model_picture.hpp"
#include "simulation/model/pulse_choice.hpp"
#include "simulation/model/time_plan.hpp"
#include "simulation/storage/disk_room.hpp"

namespace curlew::simulation {
namespace {

bool tallies_on_its_mesh(const CaseSettings& settings) {
  return std::ranges::any_of(settings.tallies, [](const tally::TallySettings& tally) {
    return std::holds_alternative<tally::SolverCells>(tally.cells);
  });
}

void log_pulses(const std::vector<em::SourceSettings>& sources, Log& log) {
  std::vector<signal::Pulse> named;
  for (const em::SourceSettings& source : sources) {
    const std::optional<signal::Pulse> pulse = source.waveform.chosen_shape();
    if (!pulse || std::ranges::count(named, *pulse) > 0) continue;
    named.push_back(*pulse);
    log.info(fmt::format("pulse: {} long, on a carrier of {}, with 1% of its peak spectrum at {}",
                         format_quantity(pulse->duration(), "s"), format_quantity(pulse->carrier, "Hz"),
                         format_quantity(pulse->strong_band().high, "Hz")));
  }
}

/// Null for a run that starts afresh.
const Checkpoints* if_resumed(const Checkpoints* checkpoints) {
  return checkpoints != nullptr && checkpoints->resumed() ? checkpoints : nullptr;
}

}  // namespace

FieldSimulation::FieldSimulation(CaseSettings settings, const parallel::Communicator& ranks, Log& log,
                                 ModelOptions options, const Checkpoints* checkpoints)
    : settings_(std::move(settings)),
      model_(settings_, plan_, ranks, log,
             {.inspect =
                  [&](const mesh::Mesh& mesh) {
                    if (options.inspect) options.inspect(mesh);
                    inspect(mesh);
                  },
              .resumed_from = if_resumed(checkpoints),
              .particles = std::move(options.particles),
              .may_form_groups = true}) {
  share_displacements();
  groups().together([&] { set_up(checkpoints, log); });
}

void FieldSimulation::inspect(const mesh::Mesh& mesh) {
  if (tallies_on_its_mesh(settings_)) whole_mesh_ = mesh;
  Log quiet;
  const dg::Media media(mesh.outline, settings_.em.materials, settings_.em.boundaries, quiet,
                        settings_.em.port_surfaces());
  picture_ = picture_of(mesh, media, settings_);
  if (!settings_.em.electrodes.empty()) {
    at_sharp_edges_ = find_elements_at_sharp_edges(mesh, media);
  } else if (!has_estimates(settings_)) {
    return;
  }
  const auto scatters = [&](const mesh::Tetrahedron& element, int face) {
    const dg::Material& material = media.material(element.regions);
    const mesh::GlobalFace beyond = element.neighbours[face];
    if (material.is_pml) return false;
    if (const std::optional<dg::Boundary>& named = media.boundary(element.surfaces[face])) {
      return !named->is_open && !named->is_periodic();
    }
    if (!beyond.exists()) return true;
    const dg::Material& other = media.material(mesh[beyond.element()].regions);
    return !other.is_pml && other != material;
  };
  found_displacements_ =
      find_displacements(mesh, mesh.outline.geometry_order == 1 && !has_own_mesh(settings_), scatters);
}

void FieldSimulation::share_displacements() {
  const std::vector<Displacement> all = gathered(groups().all(), std::exchange(found_displacements_, {}));
  for (const mesh::PartElement& element : model_.part.elements) {
    const auto own = std::ranges::equal_range(all, element.number.value(), {}, &Displacement::element);
    displacements_.push_back(own.empty() ? 0 : own.front().share);
  }
}

void FieldSimulation::set_up(const Checkpoints* checkpoints, Log& log) {
  const parallel::Communicator& ranks = groups().own();
  const bool resumes = if_resumed(checkpoints) != nullptr;
  if (!resumes) shorten_pulses(settings_, model_, log);
  log_pulses(settings_.em.sources, log);
  model_.add_sources(settings_, log);
  if (RunLength& length = settings_.solver.length; model_.excitations->bunch && length.ends_by_itself()) {
    length.end_time = model_.excitations->bunch->duration(model_.limit.seconds);
  }
  make_pic(resumes, log);
  for (const monitors::MonitorRecipe& recipe : settings_.monitors) {
    makers_.push_back(recipe.across_turns ? recipe.across_turns() : monitors::PooledMaker{recipe.make});
  }
  if (turn_count() > 1) {
    log.info(fmt::format("turns: {}, in {} of {}", turn_count(), counted(pass_count(), "pass", "passes"),
                         plan_.columns));
  }
  add_columns();
  const TimePlan times = plan_time(settings_, solver().space(), model_.excitations->ports, pic(),
                                   resumes ? std::optional(plan_.grid) : std::nullopt, model_.limit, log);
  timescales_ = times.timescales;
  has_new_end_ = resumes && !times.grid.ends_like(plan_.grid);
  const monitors::TimeGrid earlier = std::exchange(plan_.grid, times.grid);

  if (has_new_end_) ranks.together([&] { check_new_end(earlier, *checkpoints); });

  model_.start_fields(resumes ? dg::InitialFields{} : settings_.em.initial, log);
  if (!settings_.em.electrodes.empty()) add_supplies(resumes, log);
  if (pic_) {
    pic_->start(grid(), std::exchange(whole_mesh_, std::nullopt), model_.excitations->driven_elements);
  }
  add_clusters();
  add_guards_and_meters();
  if (pic_) columns_.front().participants.push_back(pic());

  resolution_ = find_resolution(settings_, solver().space());
  if (!resumes) advise_on_the_start(settings_, solver(), log);
  advise(settings_, solver(), grid(), resolution_, log);
  ranks.together([&] {
    for (const em::SourceSettings& source : settings_.em.sources) {
      source.waveform.check(grid().end_time, grid().step);
    }
  });
  plan_participants(log);
  // `curlew check` knows no output folder, and the run may use a larger disk, so this is only a warning.
  ranks.on_root([&] {
    if (checkpoints != nullptr) return;
    if (const auto shortage = DiskRoom(settings_, size(), ".").shortage()) log.warn(*shortage);
  });
}

void FieldSimulation::make_pic(bool resumes, Log& log) {
  space().ranks.together([&] { applied_ = load_applied_fields(settings_.applied_fields, log); });
  if (settings_.particles.empty()) return;
  pic_.emplace(particles::PicSetup{settings_.particles, settings_.swim, applied_, settings_.tallies,
                                   settings_.seed, settings_.particles_drive_the_field(), solver(), log,
                                   settings_.screens, settings_.processes, settings_.multipacting, resumes,
                                   settings_.started_in_format >= 3,
                                   [this] { return supplies_ != nullptr ? supplies_->joules() : 0; }});
  const std::optional<particles::MultipactingSettings>& study = settings_.multipacting;
  if (!study) return;
  const double period = period_of(*study, applied_);
  if (RunLength& length = settings_.solver.length; length.ends_by_itself()) {
    length.end_time = study->start + study->periods * period;
  }
  // Fields that stay zero are stable with any step, and the walls' emission alone then sets it.
  constexpr double steps_per_period = 32;
  const double longest = period / steps_per_period;
  model_.limit.seconds = settings_.has_own_fields() || settings_.solver.is_stepped_by_hand
                             ? std::min(model_.limit.seconds, longest)
                             : longest;
}

void FieldSimulation::add_supplies(bool resumes, Log& log) {
  const em::Electrodes electrodes(settings_.em.electrodes, space(), log);
  static_error_.emplace(electrodes, settings_.static_uses, space(), displacements_,
                        gathered(space().ranks, std::exchange(at_sharp_edges_, {})), log);
  auto supplies = std::make_unique<monitors::Supplies>(electrodes, solver());
  supplies_ = supplies.get();
  if (!resumes) supplies_->start();
  columns_.front().monitors.push_back(supplies_);
  columns_.front().add(std::move(supplies));
}

void FieldSimulation::start_pass() {
  columns_.clear();
  solver().clear();
  add_columns();
  add_guards_and_meters();
  Log quiet;
  plan_participants(quiet);
}

bool FieldSimulation::has_own_result(const monitors::MonitorRecipe& recipe, int turn) const {
  // Release 0.1 showed the monitors only the first turn.
  const std::int64_t watched = settings_.started_in_format < 2 ? 1 : std::ssize(settings_.em.turns.suffixes);
  return !recipe.across_turns && turn < watched;
}

int FieldSimulation::first_turn_of(int group) const {
  return first_turn() + std::min(plan_.columns, turn_count() - first_turn()) * group / groups().count();
}

std::vector<results::Dataset> FieldSimulation::describe_results_since(int first) {
  std::vector<results::Dataset> results;
  for (int turn = first; turn < first_turn_of(groups().index()); ++turn) {
    for (const monitors::MonitorRecipe& recipe : settings_.monitors) {
      if (!has_own_result(recipe, turn)) continue;
      results.push_back(
          recipe.make({settings_.em, solver(), *model_.excitations, nullptr, model_.turns, turn})->result());
    }
  }
  return results;
}

void FieldSimulation::hand_on_pools(int from_group) const {
  if (groups().count() == 1 || first_turn_of(from_group) == first_turn_of(from_group + 1)) return;
  for (const monitors::PooledMaker& maker : makers_) {
    if (maker.hand_on) maker.hand_on(groups(), from_group);
  }
}

void FieldSimulation::share_restored_pools() const {
  int leader = 0;
  while (first_turn_of(leader + 1) == first_turn()) ++leader;
  hand_on_pools(leader);
}

void FieldSimulation::add_columns() {
  if (model_.turns.empty()) {
    return add_monitors(columns_.emplace_back(Column{0, solver(), settings_.em, *model_.excitations}));
  }
  const int first = first_turn_of(groups().index());
  for (int turn = first; turn < first_turn_of(groups().index() + 1); ++turn) {
    dg::Solver& own = solver().column(turn - first);
    const em::EmSettings em = settings_.em.in_turn(model_.turns[turn]);
    Log quiet;
    add_monitors(columns_.emplace_back(
        Column{turn, own, em, model_.excitations->in_column(own, em.sources.front(), quiet)}));
  }
}

void FieldSimulation::add_monitors(Column& column) {
  for (std::size_t i = 0; i < makers_.size(); ++i) {
    const monitors::MonitorRecipe& recipe = settings_.monitors[i];
    if (!recipe.across_turns && !has_own_result(recipe, column.turn)) continue;
    std::unique_ptr<monitors::Monitor> monitor =
        makers_[i].make({column.em, column.solver, column.excitations, pic(), model_.turns, column.turn,
                         settings_.started_in_format, column.turn == first_turn(), band_of(settings_)});
    column.monitors.push_back(monitor.get());
    column.add(std::move(monitor));
    if (pic_ && recipe.requirements({}).frames_in_time > 0) {
      column.add(particles::make_snapshots(recipe.settings, *pic_, space().ranks));
    }
  }
}

void FieldSimulation::add_guards_and_meters() {
  const bool has_trials = has_trial_fields(settings_);
  const bool is_guarded = monitors::GrowthTest::applies_to(space().media) &&
                          !settings_.particles_drive_the_field() && !has_trials && !settings_.em.bunch;
  for (Column& column : columns_) {
    if (has_trials) column.add(monitors::make_trial_fields(column.solver, band_of(settings_).value().high));
    if (is_guarded) column.add(monitors::make_growth_guard(column.solver, column.em.sources));
    if (!has_estimates(settings_)) continue;
    auto meter = space().ranks.make_together(
        [&] { return std::make_unique<ErrorMeter>(settings_, column.solver, displacements_); });
    column.error_meter = meter.get();
    column.add(std::move(meter));
  }
}

void FieldSimulation::plan_participants(Log& log) {
  space().ranks.together([&] {
    Log quiet;
    for (const Column& column : columns_) {
      for (monitors::Participant* each : column.participants) {
        each->plan(grid(), &column == &columns_.front() ? log : quiet);
      }
    }
  });
}

void FieldSimulation::add_clusters() {
  const particles::ClusterContext context{
      settings_.swim, applied_,       &solver(),    settings_.solver.precision == dg::Precision::float64,
      settings_.seed, *model_.device, space().ranks};
  for (int stream = 0; const particles::ClusterSettings& set : settings_.clusters) {
    auto clusters = std::make_unique<particles::Clusters>(set, stream++, context);
    clusters->start(grid());
    columns_.front().add(std::move(clusters));
  }
}

void FieldSimulation::check_new_end(const monitors::TimeGrid& earlier, const Checkpoints& checkpoints) const {
  if (grid().steps < plan_.instant || !grid().is_regular(plan_.instant)) {
    checkpoints.refuse(fmt::format("it is at {}, and the run now ends before that",
                                   format_quantity(static_cast<double>(plan_.instant) * grid().step, "s")));
  }
  if (plan_.pass > 0) {
    checkpoints.refuse("the run's end has changed, but the first turn is over, and all must last as long");
  }
  std::vector<const monitors::Participant*> all(columns_.front().participants.begin(),
                                                columns_.front().participants.end());
  if (pic_) all.push_back(&*pic_);
  for (const monitors::Participant* each : all) {
    if (const auto obstacle = each->obstacle_to_new_end(earlier, grid(), plan_.instant)) {
      checkpoints.refuse(*obstacle);
    }
  }
}

void FieldSimulation::save_plan(const checkpoint::State& state) const {
  Resumption plan = plan_;
  for (int index = 0; model_.part.outline.level_count() > 1 && index < model_.part.size(); ++index) {
    plan.levels.push_back({model_.part.elements[index].number.value(), model_.part.elements[index].level});
  }
  for (const mesh::PartElement& element : model_.part.elements) {
    if (element.factors.without_thickening().are_one()) continue;
    plan.corrected.push_back({element.number.value(), element.factors});
  }
  plan.serialize(state);
  save_approximations(settings_, state);
}

config::RunSize FieldSimulation::size() const {
  config::RunSize size = known_size(settings_);
  size.elements = static_cast<double>(model_.part.outline.element_count);
  size.sinks = model_.sinks;
  size.step = grid().step;
  size.columns = plan_.columns;
  // The forecasts are for all turns, so they get the mean of the steps that each has left.
  const std::int64_t each = grid().fewest_steps.value_or(grid().steps);
  const std::int64_t steps =
      ((pass_count() - plan_.pass) * each - std::min(plan_.instant, each)) / pass_count();
  size.duration = grid().step * static_cast<double>(steps);
  return size;
}

}  // namespace curlew::simulation
