#include "particles/pic/pic.hpp"

#include <fmt/format.h>

#include "particles/particle_case.hpp"
#include "particles/push/migration.hpp"

namespace curlew::particles {

void Pic::start(const monitors::TimeGrid& grid, std::optional<mesh::Mesh> whole,
                const std::vector<int>& driven) {
  grid_ = grid;
  injector_.schedule(grid);
  count_ = std::llround(ranks_.sum(static_cast<double>(injector_.waiting().size())));
  tallies_.emplace(setup_, kinds(), std::move(whole));
  diagnostics_.start(grid.step, driven);
  ranks_.together([&] {
    particles_.set_kinds(kinds());
    for (const ParticleRecord& record : injector_.outside()) tallies_->count_history(record.id, record.kind);
    inject(0);
    process_ended();
    mover_ = make_mover(setup_, grid, particles_, tallies_->on_device());
    mover_->start();
    trajectories_.sample(*mover_);
  });
  device_migration_ = DeviceMigration::try_to_make(setup_, count_, particles_);
  check_diagnostics();
  setup_.log.info(fmt::format("particles: {}, {}", count_,
                              setup_.is_two_way ? "which drive the field" : "which do not drive the field"));
}

void Pic::advance(std::int64_t step) {
  mover_->begin_step(step);
  inject(si::c0 * grid_.time(step));
  push_and_migrate();
  mover_->end_step();
  if (particles_.is_due_for_a_sort()) process_ended();
  trajectories_.sample(*mover_);

  // A check copies the fields to the host, which costs some tens of steps.
  constexpr std::int64_t checks_a_run = 8, shortest_interval = 200;
  if (step % std::max(grid_.steps / checks_a_run, shortest_interval) != 0 || step >= grid_.steps) return;
  check_diagnostics();
  refuse_gaps();
}

void Pic::inject(double until) {
  injector_.inject(until, [&](std::span<const MeshParticle> injected) {
    for (const MeshParticle& particle : injected) {
      diagnostics_.note_injected(particle, kinds()[particle.kind]);
      tallies_.value().count_history(particle.id, particle.kind);
      trajectories_.add_endpoint(particle);
    }
    particles_.append(injected);
  });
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

void Pic::process_ended() {
  for (const MeshParticle& particle : particles_.sort()) {
    results_.add_ended(particle);
    diagnostics_.note_ended(particle, kinds()[particle.kind]);
    trajectories_.add_endpoint(particle);
  }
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
  diagnostics_.take_census(std::ssize(results_.ended()), row);
}

std::vector<ParticleSample> Pic::sample(std::int64_t id_step) {
  return mover_->sample(std::vector<std::uint8_t>(kinds().all().size(), 1), id_step);
}

std::optional<std::string> Pic::obstacle_to_new_end(const monitors::TimeGrid& /*earlier*/,
                                                    const monitors::TimeGrid& /*grid*/,
                                                    std::int64_t /*instant*/) const {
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
}

void Pic::close(std::int64_t instant, Log& /*log*/) {
  if (!folder_ || instant != grid_.steps) return;
  refuse_gaps();
  mover_->conclude();
  ranks_.together([&] { process_ended(); });
  diagnostics_.conclude();
  results_.write(ranks_.make_together([&] { return particles_.to_host(); }), grid_.end_time, *folder_);
  trajectories_.write(*folder_);
  tallies_.value().write(*folder_, setup_.log);
  has_finished_ = true;
}

void Pic::add_to(results::Json& summary) const {
  if (!has_finished_) return;
  diagnostics_.add_to(summary);
  results_.add_to(summary);
  tallies_.value().add_to(summary);
}

config::Requirements requirements_in_a_mesh(const ParticleSettings& set, double count) {
  config::Requirements needs = requirements_of(set, count);
  needs.results.insert(needs.results.end(), {{set.name + "_hits.csv"}, {set.name + "_walls.vtp"}});
  needs.checkpoint_bytes = count * sizeof(MeshParticle);
  // The host holds each particle before its injection and after its end. The sort needs a second copy.
  needs.host_bytes = count * (sizeof(MeshParticle) + sizeof(ParticleRecord));
  // The number in flight is unknown for an emitted current, but loading it takes as much on the host.
  (set.current ? needs.host_bytes : needs.device_bytes) += 2 * count * sizeof(MeshParticle);
  return needs;
}

}  // namespace curlew::particles
