#include "coupling/swarm.hpp"

#include <fmt/format.h>

#include <utility>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "coupling/migration.hpp"
#include "coupling/particle_state.hpp"
#include "coupling/place.hpp"
#include "particles/field_gaps.hpp"
#include "particles/mode_coverage.hpp"
#include "particles/swim_rules.hpp"
#include "particles/swimmer.hpp"

namespace curlew {
namespace {

/// The plasma frequency, in radians a step. At the first, the step makes a cold plasma ring 0.7% too fast,
/// and changes its energy by 0.1% a period. Beyond the second it gains energy quickly.
constexpr double safe_plasma_phase = 0.25, unsafe_plasma_phase = 0.5;
constexpr std::int64_t checks_a_run = 8;

}  // namespace

Swarm::Swarm(const SwarmSettings& settings, Solver& solver, Log& log)
    : settings_(settings),
      solver_(solver),
      space_(solver.space()),
      log_(log),
      drives_(std::any_of(settings.sets.begin(), settings.sets.end(),
                          [](const ParticleSettings& set) { return set.drives_the_field; })),

      store_(space_.device, space_.part.size()),
      summation_(space_.device) {
  space_.ranks.together([&] { require_modes_near(space_.part.outline.bounds, settings.applied); });
  add_sets(false, {});
}

void Swarm::add_sets(bool with_currents, const TimeGrid& grid) {
  for (int set = 0; set < std::ssize(settings_.sets); ++set) {
    if (settings_.sets[set].current.has_value() != with_currents) continue;
    add_starts(settings_.sets[set], set, grid, {space_.part, settings_.seed, space_.ranks, log_}, kinds_,
               starts_);
  }
  set_aside_those_outside();
  std::vector<ParticleKind> kinds;
  for (const Kinds::Kind& kind : kinds_.all()) {
    kinds.push_back({kind.species.charge, kind.species.mass, kind.drives && kind.species.charge != 0});
  }
  device_kinds_ = Buffer<ParticleKind>(space_.device, kinds);
}

void Swarm::set_aside_those_outside() {
  const std::vector<Plane<double>> planes = planes_of<double>(settings_.swim);
  const TrackEnds<double> ends = rules_of(settings_.swim, settings_.applied, planes.data()).ends;
  if (ends.walls == 0 && std::isinf(ends.radius)) return;
  std::erase_if(starts_.own, [&](const MeshParticle& particle) {
    const ParticleRecord record = record_of(particle, SwimStatus::started_outside);
    const bool is_outside = ends.is_outside(record.state);
    if (is_outside) starts_.outside.push_back(record);
    return is_outside;
  });
}

double Swarm::longest_step() {
  std::vector<ElementCharge> sums(drives_ ? space_.part.size() : 0);
  for (const MeshParticle& particle : starts_.own) {
    const Kinds::Kind& kind = kinds_[particle.kind];
    if (!kind.drives || particle.time > 0 || kind.species.charge == 0) continue;
    sums[particle.element].stiffness +=
        particle.weight * kind.species.charge * kind.species.charge /
        (kind.species.mass + kinetic_energy(particle.momentum, kind.species.mass));
  }
  return safe_plasma_phase / plasma_frequency(sums);
}

double Swarm::plasma_frequency(const std::vector<ElementCharge>& sums) const {
  double highest = 0;
  for (std::size_t index = 0; index < sums.size(); ++index) {
    const PartElement& element = space_.part.elements[index];
    highest = std::max(highest,
                       sums[index].stiffness / (volume_of(element.corners) *
                                                space_.media.material(element.regions).permittivity.least()));
  }
  return si::c0 * std::sqrt(space_.ranks.max(highest) * si::elementary_charge / si::eps0);
}

void Swarm::start(const TimeGrid& grid, std::optional<Mesh> whole, const std::vector<int>& driven) {
  grid_ = grid;
  add_sets(true, grid);
  count_ = std::llround(space_.ranks.sum(static_cast<double>(starts_.own.size())));
  tallies_.emplace(settings_.tallies, settings_.sets, kinds_, std::move(whole), space_, log_);
  if (drives_) gauss_law_.emplace(solver_, driven);
  space_.ranks.together([&] {
    for (int set = 0; set < std::ssize(settings_.sets); ++set) {
      if (settings_.sets[set].has_trajectories) trajectories_.emplace(set, space_.ranks);
    }
    for (const ParticleRecord& record : starts_.outside) tallies_->note(record.id, record.kind);
    sort_starts();
    inject(0);
    starts_.own.shrink_to_fit();
    collect_ended();
    mover_ = make_mover({solver_, settings_.swim, settings_.applied, grid, store_, device_kinds_.data(),
                         tallies_->on_device(), drives_});
    mover_->start();
    follow();
  });
  if (drives_) check_the_coupling();
  log_.info(fmt::format("particles: {}, {}", count_,
                        drives_ ? "which drive the field" : "which do not drive the field"));
}

void Swarm::sort_starts() {
  const auto is_later = [](const MeshParticle& a, const MeshParticle& b) { return a.time > b.time; };
  if (!std::is_sorted(starts_.own.begin(), starts_.own.end(), is_later)) {
    std::sort(starts_.own.begin(), starts_.own.end(), is_later);
  }
}

void Swarm::keep(const State& state, const Pause& pause) {
  const std::int64_t step = pause.instant;
  std::vector<MeshParticle> flying;
  space_.ranks.together([&] {
    if (state.is_restoring()) return;
    collect_ended();
    flying = store_.to_host();
  });
  const auto element_of = [](MeshParticle& particle) -> std::int32_t& { return particle.element; };
  state.in_elements("flying", flying, element_of);
  state.in_elements("waiting", starts_.own, element_of);
  state.anywhere("ended", ended_);
  wall_loads_.keep(state);
  state.sums("injected", {&injected_, 1});
  state.common("checks", gauss_law_error_, has_warned_of_density_);
  space_.ranks.together([&] {
    if (!state.is_restoring()) return;
    sort_starts();
    store_.clear();
    store_.append(flying);
    collect_ended();  // which sorts them
  });

  mover_->keep(state, step);
  tallies_->keep(state / "tallies");
  if (gauss_law_) gauss_law_->keep(state / "gauss_law");
  for (auto& [set, lines] : trajectories_) lines.keep(state / fmt::format("trajectories_{}", set));
}

void Swarm::inject(double until) {
  std::vector<MeshParticle>& waiting = starts_.own;
  const auto first = std::partition_point(waiting.begin(), waiting.end(), [&](const MeshParticle& each) {
    return each.time >= until && each.time > 0;
  });
  std::for_each(first, waiting.end(), [&](const MeshParticle& particle) { note_start(particle); });
  store_.append({first, waiting.end()});
  waiting.erase(first, waiting.end());
}

void Swarm::note_start(const MeshParticle& particle) {
  const Kinds::Kind& kind = kinds_[particle.kind];
  ++injected_;
  if (tallies_) tallies_->note(particle.id, particle.kind);
  if (gauss_law_ && kind.drives) gauss_law_->note(particle, kind.species.charge, false);
  if (const auto lines = trajectories_.find(kind.set); lines != trajectories_.end()) {
    lines->second.add_an_end(particle.id, record_of(particle, {}).state);
  }
}

void Swarm::advance(std::int64_t step) {
  mover_->begin_step(step);
  inject(si::c0 * grid_.time(step));
  push_and_migrate();
  mover_->end_step();
  if (store_.is_due_for_a_sort()) collect_ended();
  follow();
  // A check takes the fields to the host, which costs some tens of steps.
  const std::int64_t interval = std::max<std::int64_t>(grid_.steps / checks_a_run, 200);
  if (step % interval != 0 || step >= grid_.steps) return;
  if (drives_) check_the_coupling();
  refuse_gaps();
}

void Swarm::refuse_gaps() {
  if (settings_.applied.maps.empty() && settings_.applied.modes.empty()) return;
  space_.ranks.together([&] {
    collect_ended();
    for (const ParticleRecord& record : ended_) {
      if (record.status == SwimStatus::bad_field) {
        refuse_a_gap_at(settings_.applied, record.state.position, "a particle");
      }
    }
  });
}

void Swarm::push_and_migrate() {
  mover_->push(0);
  while (space_.ranks.size() > 1) {
    std::vector<MeshParticle> leavers = store_.take_leavers();
    if (space_.ranks.max(static_cast<double>(leavers.size())) == 0) return;
    const int first = store_.size();
    store_.append(migrate(std::move(leavers), space_.part, space_.ranks));
    mover_->push(first);
  }
}

ParticleRecord Swarm::record_of(const MeshParticle& particle, SwimStatus status) const {
  const PartElement& element = space_.part.elements[particle.element];

  ParticleRecord record{{space_.part.shape(element).position(weights_of(particle.place)), particle.momentum,
                         particle.path, particle.time},
                        particle.weight,
                        particle.id,
                        status,
                        particle.kind,
                        0};
  if (status == SwimStatus::absorbed) {
    const std::vector<int>& surfaces =
        space_.part.outline.surfaces.members(element.faces[particle.face].surfaces);
    record.surface = surfaces.empty() ? 0 : surfaces.front();
  }
  return record;
}

void Swarm::collect_ended() {
  for (const MeshParticle& particle : store_.sort()) {
    const Kinds::Kind& kind = kinds_[particle.kind];
    ended_.push_back(record_of(particle, particle.status));
    if (particle.status == SwimStatus::absorbed) wall_loads_.add(particle, kind);
    if (gauss_law_ && kind.drives) gauss_law_->note(particle, kind.species.charge, true);
    if (const auto lines = trajectories_.find(kind.set); lines != trajectories_.end()) {
      lines->second.add_an_end(particle.id, ended_.back().state);
    }
  }
}

void Swarm::follow() {
  for (auto& [set, lines] : trajectories_) {
    if (lines.is_full()) continue;
    const auto takes = kinds_.where([wanted = set](const Kinds::Kind& kind) { return kind.set == wanted; });
    for (const ParticleSighting& seen : mover_->sight(takes, 1)) lines.add(seen.id, seen.point);
  }
}

std::vector<ParticleSighting> Swarm::sight(std::int64_t id_step) {
  return mover_->sight(std::vector<std::uint8_t>(kinds_.all().size(), 1), id_step);
}

std::vector<ElementCharge> Swarm::charges() {
  const auto sums = Buffer<ElementCharge>::zeros(space_.device, space_.part.size());
  for_each(space_.device, store_.size(), SumCharges{store_.data(), device_kinds_.data(), sums.data()});
  return sums.to_host();
}

double Swarm::check_the_coupling() {
  collect_ended();
  const std::vector<ElementCharge> sums = charges();
  const double phase = plasma_frequency(sums) * grid_.step;
  if (phase > unsafe_plasma_phase && !std::exchange(has_warned_of_density_, true)) {
    log_.warn(
        fmt::format("the particles have become so dense that their plasma oscillation turns by {:.2g} "
                    "radians a step, and above {} it grows. "
                    "Raise the order or refine the mesh there, which shortens the step, or use more "
                    "particles of less weight.",
                    phase, unsafe_plasma_phase));
  }
  const double error = gauss_law_.value().error(sums);
  gauss_law_error_ = std::max(error, gauss_law_error_);
  return error;
}

void Swarm::sum(ParticleTerms::Of of, std::int64_t from_the_host, double* total) {
  summation_(store_.size() + 1,
             ParticleTerms{of, store_.data(), store_.size(), device_kinds_.data(),
                           static_cast<double>(from_the_host)},
             total);
}

void Swarm::measure_kinetic_energy(double* joules) { sum(ParticleTerms::Of::kinetic_joules, 0, joules); }

void Swarm::take_census(double* row) {
  if (const double error = drives_ ? check_the_coupling() : 0; drives_ && space_.ranks.is_root()) {
    row[3] = error;
  }
  row[0] = injected_;
  sum(ParticleTerms::Of::flying, 0, row + 1);
  sum(ParticleTerms::Of::ended, std::ssize(ended_), row + 2);
}

void Swarm::warn_of(const SetReport& report, bool is_scaled) const {
  std::vector<std::string> parts;
  for (const auto& [status, count] : report.statuses) {
    parts.push_back(fmt::format("{} {}", count, name_of(status, swim_status_names)));
    if (const std::string_view trouble = trouble_with(status); !trouble.empty()) {
      log_.warn(fmt::format("{} of \"{}\" {}", count, report.name, trouble));
    }
  }
  if (const auto late = report.statuses.find(SwimStatus::time_limit);
      is_scaled && late != report.statuses.end()) {
    log_.warn(fmt::format(
        "{} of \"{}\" have not landed, and are missing from the walls' power and current. Raise end_time.",
        late->second, report.name));
  }
  log_.info(fmt::format("{}: {}", report.name, parts.empty() ? "no particles" : listed(parts, "and")));
}

std::optional<double> Swarm::repeats_per_second(const ParticleSettings& set,
                                                std::span<const ParticleRecord> records) const {
  if (!set.beam_current) return set.current ? std::optional(1 / grid_.end_time) : std::nullopt;
  double charge = 0;
  for (const ParticleRecord& record : records) {
    charge += record.weight * std::abs(kinds_[record.kind].species.charge);
  }
  charge = si::elementary_charge * space_.ranks.sum(charge);
  if (charge > 0) return *set.beam_current / charge;
  log_.warn(fmt::format("\"{}\" has no charge, so its beam_current has no effect.", set.name));
  return std::nullopt;
}

std::optional<std::string> Swarm::obstacle_to_new_end(const TimeGrid& /*earlier*/, const TimeGrid& /*grid*/,
                                                      std::int64_t /*instant*/) const {
  for (const ParticleSettings& set : settings_.sets) {
    if (set.current)
      return fmt::format("the run's end has changed, and \"{}\" spreads its count over the whole run",
                         set.name);
  }
  return std::nullopt;
}

void Swarm::close(std::int64_t instant, Log& /*log*/) {
  if (folder_ && instant == grid_.steps) report_ = finish(*folder_);
}

void Swarm::add_to(Json& summary) const {
  if (report_.gauss_law_error) summary["gauss_law_error"] = *report_.gauss_law_error;
  for (const SetReport& set : report_.sets) set.add_to(summary);
  for (const TallyReport& tally : report_.tallies) tally.add_to(summary);
}

SwarmReport Swarm::finish(const std::filesystem::path& folder) {
  refuse_gaps();
  mover_->conclude();
  SwarmReport report;
  if (drives_) {
    check_the_coupling();
    report.gauss_law_error = gauss_law_error_;
    log_.info(std::isnan(gauss_law_error_) ? "Gauss's law could not be checked: every vertex lies on a "
                                             "conductor, an open wall or another current"
                                           : fmt::format("Gauss's law has held to {:.2g}", gauss_law_error_));
  }
  std::vector<ParticleRecord> records = space_.ranks.make_together([&] {
    collect_ended();
    std::vector<ParticleRecord> all = std::move(ended_);
    all.insert(all.end(), starts_.outside.begin(), starts_.outside.end());
    for (const MeshParticle& particle : store_.to_host()) {
      all.push_back(record_of(particle, SwimStatus::time_limit));
    }
    for (const MeshParticle& particle : starts_.own) {
      all.push_back(record_of(particle, SwimStatus::time_limit));
    }
    return all;
  });
  auto first = records.begin();
  for (int set = 0; set < std::ssize(settings_.sets); ++set) {
    const auto end = std::partition(
        first, records.end(), [&](const ParticleRecord& record) { return kinds_[record.kind].set == set; });
    report.sets.push_back(write_final_states(settings_.sets[set].name, {first, end}, kinds_,
                                             space_.part.outline.surfaces, folder, space_.ranks));
    const std::optional<double> rate = report.sets.back().repeats_per_second =
        repeats_per_second(settings_.sets[set], {first, end});
    wall_loads_.write(set, rate, folder / (settings_.sets[set].name + "_walls.vtp"));
    warn_of(report.sets.back(), settings_.sets[set].beam_current.has_value());
    first = end;
  }
  for (auto& [set, lines] : trajectories_) lines.write(folder / (settings_.sets[set].name + ".vtp"), log_);
  report.tallies = tallies_.value().write(folder, log_);
  return report;
}

}  // namespace curlew
