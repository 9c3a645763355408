#include "particles/pic/pic.hpp"

#include <fmt/format.h>

#include "particles/beams/crest.hpp"
#include "particles/particle_case.hpp"
#include "particles/push/migration.hpp"

namespace curlew::particles {

void Pic::start(const monitors::TimeGrid& grid, std::optional<mesh::Mesh> whole,
                const std::vector<int>& driven) {
  const auto count_waiting = [&] {
    return std::llround(ranks_.sum(static_cast<double>(injector_.waiting().size())));
  };
  grid_ = grid;
  injector_.schedule(grid);
  count_ = count_waiting();
  if (setup_.applied.seeks_a_crest()) tune_applied_fields();
  injector_.amend([&](LoadedParticles& loaded) {
    clouds_.form(loaded, grid.end_time);
    ranks_.together([&] { remnants_.form(setup_, loaded.kinds); });
  });
  resolution_.emplace(setup_, kinds(), grid_);
  const std::int64_t with_satellites = count_waiting();
  own_fields_.emplace(setup_, injector_, grid_);
  processes_.emplace(setup_, injector_, grid_);
  screens_.emplace(setup_, kinds());
  tallies_.emplace(setup_, kinds(), std::move(whole));
  diagnostics_.start(grid.step, driven);
  if (setup_.is_two_way && setup_.has_space_charge) balance_.emplace(setup_).start();
  if (!setup_.is_resumed) add_own_fields(0);
  ranks_.together([&] {
    particles_.set_kinds(kinds());
    for (const ParticleRecord& record : injector_.outside()) tallies_->count_history(record.id, record.kind);
    inject_until(0);
    process_ended();
    mover_ = make_mover(setup_, grid, particles_, tallies_->on_device(), screens_->on_device());
    mover_->start();
    trajectories_.sample(*mover_);
  });
  // Processes meet on the host in each step anyway, and the count that they reach is not known.
  if (!adds_particles()) {
    device_migration_ = DeviceMigration::try_to_make(setup_, with_satellites, particles_);
  }
  check_diagnostics();
  setup_.log.info(fmt::format("particles: {}{}, {}", count_,
                              processes_->empty() ? "" : " and those that are emitted",
                              setup_.is_two_way ? "which drive the field" : "which do not drive the field"));
}

void Pic::tune_applied_fields() {
  MeanParticle mean;
  for (const MeshParticle& each : injector_.waiting()) {
    const Kinds::Kind& kind = kinds()[each.kind];
    if (kind.set == 0) {
      mean.add({state_of(each, setup_.space.part), kind.species.charge, kind.species.mass}, each.weight);
    }
  }
  const std::optional<Swimmer> reference = mean.over(ranks_);
  SwimSettings swim = setup_.swim;
  swim.inside = setup_.space.part.outline.bounds.widened(1e-9 * setup_.space.scales.metres());
  ranks_.together([&] { tune_to_the_crests(setup_.applied, reference, swim, {}, setup_.log); });
}

void Pic::advance(std::int64_t step) {
  mover_->begin_step(step);
  inject_until(si::c0 * grid_.time(step));
  push_and_migrate();
  clouds_.tie(particles_, si::c0 * grid_.time(step - 1));
  mover_->end_step();
  add_own_fields(step);
  if (adds_particles()) {
    const std::vector<MeshParticle> ended = process_ended();
    if (!processes_.value().empty()) {
      const auto [births, primaries] = processes_->act(step, particles_, ended, *mover_);
      inject(births, primaries);
    }
    particles_.append(remnants_.of(ended));
  } else if (particles_.is_due_for_a_sort()) {
    process_ended();
  }
  trajectories_.sample(*mover_);
  resolution_.value().observe(step, particles_);

  // A check copies the fields to the host, which costs some tens of steps.
  constexpr std::int64_t checks_a_run = 8, shortest_interval = 200;
  if (step % std::max(grid_.steps / checks_a_run, shortest_interval) != 0 || step >= grid_.steps) return;
  check_diagnostics();
  refuse_gaps();
}

void Pic::inject_until(double until) {
  injector_.inject(until,
                   [&](std::span<const MeshParticle> particles) { inject(particles, particles.size()); });
}

void Pic::inject(std::span<const MeshParticle> particles, std::size_t primaries) {
  for (const MeshParticle& particle : particles.first(primaries)) {
    tallies_.value().count_history(particle.id, particle.kind);
  }
  for (const MeshParticle& particle : particles) {
    const Kinds::Kind& kind = kinds()[particle.kind];
    diagnostics_.note_injected(particle, kind);
    if (balance_) balance_->note_injected(particle, kind);
    if (!kind.is_shown()) continue;
    resolution_.value().note_injected(particle);
    screens_.value().note_injected(particle);
    trajectories_.add_endpoint(particle);
  }
  particles_.append(particles);
}

void Pic::add_own_fields(std::int64_t instant) {
  if (!own_fields_.value().is_due(instant)) return;
  balance_.value().note_own_fields([&] {
    own_fields_->add(
        instant, [&](const MeshParticle& each) { diagnostics_.note_own_field(each, kinds()[each.kind]); });
  });
  if (mover_) mover_->refresh_fields();
}

void Pic::push_and_migrate() {
  mover_->push(0);
  if (device_migration_) return device_migration_->queue(*mover_);
  while (ranks_.size() > 1) {
    std::vector<MeshParticle> leavers = particles_.take_leavers();
    if (ranks_.max(static_cast<double>(leavers.size())) == 0) return;
    const int first = particles_.size();
    particles_.append(migrate(std::move(leavers), setup_.space.part, ranks_));
    mover_->push(first);
  }
}

std::vector<MeshParticle> Pic::process_ended() {
  std::vector<MeshParticle> ended = particles_.sort();
  for (const MeshParticle& particle : ended) {
    const Kinds::Kind& kind = kinds()[particle.kind];
    if (!remnants_.goes_on(particle)) {
      diagnostics_.note_ended(particle, kind);
      if (balance_) balance_->note_ended(particle, kind);
    }
    clouds_.note_path(particle, kind);
    if (!kind.is_shown()) continue;
    results_.add_ended(particle);
    trajectories_.add_endpoint(particle);
  }
  return ended;
}

double Pic::check_diagnostics() {
  if (setup_.is_two_way) process_ended();
  return diagnostics_.check();
}

void Pic::refuse_gaps() {
  if (setup_.applied.maps.empty() && setup_.applied.modes.empty()) return;
  ranks_.together([&] {
    process_ended();
    for (const ParticleRecord& record : results_.ended()) {
      if (record.status == SwimStatus::bad_field) {
        refuse_a_gap_at(setup_.applied, record.state.position, "a particle");
      }
    }
  });
}

void Pic::take_census(double* row) {
  if (const double error = check_diagnostics(); setup_.is_two_way && ranks_.is_root()) row[3] = error;
  diagnostics_.take_census(results_.ended_count(), row);
}

std::vector<ParticleSample> Pic::sample(std::int64_t id_step) {
  return mover_->sample(kinds().where([](const Kinds::Kind& /*kind*/) { return true; }), id_step);
}

std::optional<std::string> Pic::obstacle_to_new_end(const monitors::TimeGrid& /*earlier*/,
                                                    const monitors::TimeGrid& /*grid*/,
                                                    std::int64_t /*instant*/) const {
  if (setup_.multipacting) {
    return "the run's end has changed, and multipacting is measured over its second half";
  }
  for (const ParticleSettings& set : setup_.sets) {
    if (!set.current) continue;
    return fmt::format("the run's end has changed, and \"{}\" spreads its count over the whole run",
                       set.name);
  }
  return std::nullopt;
}

void Pic::serialize(const checkpoint::State& state, const monitors::Pause& pause) {
  if (!state.is_restoring()) ranks_.together([&] { process_ended(); });
  particles_.serialize(state);
  injector_.serialize(state);
  results_.serialize(state);
  diagnostics_.serialize(state);
  mover_->serialize(state, pause.instant);
  tallies_.value().serialize(state / "tallies");
  diagnostics_.serialize_gauss_law(state);
  trajectories_.serialize(state);
  clouds_.serialize(state);
  resolution_.value().serialize(state / "resolution");
  screens_.value().serialize(state);
  processes_.value().serialize(state / "processes");
  if (balance_) balance_->serialize(state / "balance");
}

void Pic::close(std::int64_t instant, Log& /*log*/) {
  if (!folder_ || instant != grid_.steps) return;
  refuse_gaps();
  mover_->conclude();
  ranks_.together([&] { process_ended(); });
  diagnostics_.conclude();
  if (balance_) balance_->conclude(diagnostics_);
  std::vector<MeshParticle> flying = ranks_.make_together([&] { return particles_.to_host(); });
  for (const MeshParticle& each : flying) clouds_.note_path(each, kinds()[each.kind]);
  clouds_.conclude();
  resolution_.value().conclude();
  results_.write(std::move(flying), grid_.end_time, processes_.value().emitted_coulombs(), *folder_);
  processes_->write(*folder_);
  screens_.value().write(*folder_);
  trajectories_.write(*folder_);
  tallies_.value().write(*folder_, setup_.log);
  has_finished_ = true;
}

void Pic::add_to(results::Json& summary) const {
  if (!has_finished_) return;
  diagnostics_.add_to(summary);
  if (balance_) balance_->add_to(summary);
  results_.add_to(summary);
  resolution_.value().add_to(summary);
  tallies_.value().add_to(summary);
}

config::Requirements requirements_in_a_mesh(const ParticleSettings& set, double count) {
  config::Requirements needs = requirements_of(set, count);
  needs.results.insert(needs.results.end(),
                       {{io::table_file(set.name + "_hits", set.table_format)}, {set.name + "_walls.vtp"}});
  if (!set.has_results) needs.results.clear();
  needs.checkpoint_bytes = count * sizeof(MeshParticle);
  // The host holds each particle before its injection and after its end. The sort needs a second copy.
  needs.host_bytes = count * (sizeof(MeshParticle) + sizeof(ParticleRecord));
  // The number in flight is unknown for an emitted current, but loading it takes as much on the host.
  (set.current ? needs.host_bytes : needs.device_bytes) += 2 * count * sizeof(MeshParticle);
  return needs;
}

}  // namespace curlew::particles
