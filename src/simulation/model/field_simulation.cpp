#include "simulation/model/field_simulation.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "monitors/growth_guard.hpp"
#include "particles/clusters/clusters.hpp"
#include "particles/pic/snapshots.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/approximations.hpp"
#include "simulation/model/time_plan.hpp"
#include "simulation/storage/disk_room.hpp"

namespace curlew::simulation {
namespace {

bool tallies_on_its_mesh(const CaseSettings& settings) {
  return std::ranges::any_of(settings.tallies, [](const tally::TallySettings& tally) {
    return std::holds_alternative<tally::SolverCells>(tally.cells);
  });
}

/// Null for a run that starts afresh.
const Checkpoints* if_resumed(const Checkpoints* checkpoints) {
  return checkpoints != nullptr && checkpoints->resumed() ? checkpoints : nullptr;
}

}  // namespace

FieldSimulation::FieldSimulation(const CaseSettings& settings, const parallel::Communicator& ranks, Log& log,
                                 const MeshInspector& inspect, const Checkpoints* checkpoints)
    : settings_(settings),
      model_(
          settings, plan_, ranks, log,
          [&](const mesh::Mesh& mesh) {
            if (inspect) inspect(mesh);
            if (tallies_on_its_mesh(settings)) whole_mesh_ = mesh;
          },
          if_resumed(checkpoints)) {
  const bool resumes = if_resumed(checkpoints) != nullptr;
  ranks.together([&] { applied_ = load_applied_fields(settings.applied_fields, log); });
  if (!settings.particles.empty()) {
    pic_.emplace(particles::PicSetup{settings.particles, settings.swim, applied_, settings.tallies,
                                     settings.seed, settings.particles_drive_the_field(), solver(), log});
  }
  add_monitors();
  const TimePlan times = plan_time(settings, solver().space(), pic(),
                                   resumes ? std::optional(plan_.grid) : std::nullopt, model_.limit, log);
  timescales_ = times.timescales;
  has_new_end_ = resumes && !times.grid.ends_like(plan_.grid);
  const monitors::TimeGrid earlier = std::exchange(plan_.grid, times.grid);

  if (has_new_end_) ranks.together([&] { check_new_end(earlier, *checkpoints); });

  model_.start_fields(resumes ? dg::InitialFields{} : settings.em.initial, log);
  if (pic_) {
    pic_->start(grid(), std::exchange(whole_mesh_, std::nullopt), model_.excitations->driven_elements);
  }
  add_clusters();
  if (monitors::GrowthTest::applies_to(space().media) && !settings.particles_drive_the_field()) {
    add(monitors::make_growth_guard(solver(), settings.em.sources));
  }
  if (pic_) participants_.push_back(pic());

  resolution_ = find_resolution(settings, solver().space());
  if (!resumes) advise_on_the_start(settings, solver(), log);
  advise(settings, solver(), grid(), resolution_, log);
  ranks.together([&] {
    for (const em::SourceSettings& source : settings.em.sources) {
      source.waveform.check(grid().end_time, grid().step);
    }
    for (monitors::Participant* each : participants_) each->plan(grid(), log);
  });
  // `curlew check` knows no output folder, and the run may use a larger disk, so this is only a warning.
  ranks.on_root([&] {
    if (checkpoints != nullptr) return;
    if (const auto shortage = DiskRoom(settings, size(), ".").shortage()) log.warn(*shortage);
  });
}

void FieldSimulation::add(std::unique_ptr<monitors::Participant> participant) {
  participants_.push_back(participant.get());
  owned_.push_back(std::move(participant));
}

void FieldSimulation::add_monitors() {
  for (const monitors::MonitorRecipe& recipe : settings_.monitors) {
    std::unique_ptr<monitors::Monitor> monitor =
        recipe.make({settings_.em, solver(), *model_.excitations, pic()});
    monitors_.push_back(monitor.get());
    add(std::move(monitor));
    if (pic_ && recipe.requirements({}).frames_in_time > 0) {
      add(particles::make_snapshots(recipe.settings, *pic_, space().ranks));
    }
  }
}

void FieldSimulation::add_clusters() {
  const particles::ClusterContext context{
      settings_.swim, applied_,       &solver(),    settings_.solver.precision == dg::Precision::float64,
      settings_.seed, *model_.device, space().ranks};
  for (int stream = 0; const particles::ClusterSettings& set : settings_.clusters) {
    auto clusters = std::make_unique<particles::Clusters>(set, stream++, context);
    clusters->start(grid());
    add(std::move(clusters));
  }
}

void FieldSimulation::check_new_end(const monitors::TimeGrid& earlier, const Checkpoints& checkpoints) const {
  if (grid().steps < plan_.instant || !grid().is_regular(plan_.instant)) {
    checkpoints.refuse(fmt::format("it is at {}, and the run now ends before that",
                                   format_quantity(static_cast<double>(plan_.instant) * grid().step, "s")));
  }
  if (plan_.pass > 0) {
    checkpoints.refuse(
        "the run's end has changed, but the first port's turn is over, and all must last as long");
  }
  std::vector<const monitors::Participant*> all(participants_.begin(), participants_.end());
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
  plan.serialize(state);
  save_approximations(settings_, state);
}

config::RunSize FieldSimulation::size() const {
  config::RunSize size = known_size(settings_);
  size.elements = static_cast<double>(model_.part.outline.element_count);
  size.step = grid().step;
  // Only the first pass writes series.
  const std::int64_t steps = plan_.pass > 0 ? 0 : grid().fewest_steps.value_or(grid().steps) - plan_.instant;
  size.duration = grid().step * static_cast<double>(std::max<std::int64_t>(steps, 0));
  return size;
}

}  // namespace curlew::simulation
