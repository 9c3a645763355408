#include <fmt/format.h>

#include <numeric>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "studies/swim_run.hpp"
#include "tracker.hpp"

namespace curlew {
namespace {

/// Reads the particles from `first` on. The earlier ranks have `before` in all.
void read_starts(const ParticleColumns& all, std::ptrdiff_t first, std::int64_t before,
                 std::span<particles::Swimmer> swimmers) {
  const StateColumns<const double>& starts = all.starts;
  std::ptrdiff_t first_bad = all.count;
#pragma omp parallel for reduction(min : first_bad)
  for (std::ptrdiff_t i = first; i < first + std::ssize(swimmers); ++i) {
    const particles::Kinematics<double> state{
        {starts.position[0][i], starts.position[1][i], starts.position[2][i]},
        {starts.momentum[0][i], starts.momentum[1][i], starts.momentum[2][i]},
        starts.path[i],
        si::c0 * starts.time[i]};
    const double charge = all.charge[i], mass = all.mass[i];
    const double sum = dot(state.position, state.position) + dot(state.momentum, state.momentum) +
                       state.path + state.time + charge + mass;
    if (!std::isfinite(sum) || mass < 0 || (mass == 0 && charge != 0)) first_bad = std::min(first_bad, i);
    swimmers[i - first] = {.state = state, .charge = charge, .mass = mass, .number = before + i};
  }
  if (first_bad == all.count) return;
  throw InputError(Origin{fmt::format("particle {}", first_bad)},
                   "its numbers must be finite, and a charged one needs a mass above 0, in eV/c².");
}

/// Adds to the count of each status, and returns that of the coarse tracks.
std::int64_t write_ends(std::span<const particles::Swimmer> swimmers, std::ptrdiff_t first,
                        const ParticleColumns& all, std::vector<std::int64_t>& statuses) {
  std::int64_t* const counts = statuses.data();
  std::int64_t coarse = 0;
#pragma omp parallel for reduction(+ : coarse, counts[:statuses.size()])
  for (std::ptrdiff_t i = first; i < first + std::ssize(swimmers); ++i) {
    const particles::Swimmer& end = swimmers[i - first];
    for (int axis = 0; axis < 3; ++axis) {
      all.ends.position[axis][i] = end.state.position[axis];
      all.ends.momentum[axis][i] = end.state.momentum[axis];
    }
    all.ends.time[i] = end.state.time / si::c0;
    all.ends.path[i] = end.state.path;
    all.statuses[i] = static_cast<std::uint8_t>(end.status);
    ++counts[static_cast<int>(end.status)];
    coarse += end.is_coarse ? 1 : 0;
  }
  return coarse;
}

}  // namespace

const std::vector<std::string>& swim_statuses() { return particles::swim_status_names; }

Particle particle_of(const std::string& species) {
  const Origin origin{"the species " + excerpt(species)};
  const particles::Species* const known = particles::find_species(species);
  if (known == nullptr) throw InputError(origin, particles::unknown_species(species));
  if (lacks_sign(species, *known)) throw InputError(origin, "add the sign of its charge.");
  return {known->charge, known->mass};
}

void swim_columns(const Case& setup, const ParticleColumns& particles, const Options& options) {
  Tracker tracker(setup, options);
  tracker.settings.swim.require_an_end(Origin{tracker.settings.file.string()},
                                       !tracker.settings.applied_fields.empty());
  const std::vector<std::int64_t> counts = tracker.ranks.all_gather<std::int64_t>(particles.count);
  const std::int64_t before = std::reduce(counts.begin(), counts.begin() + tracker.ranks.rank());
  std::vector<std::int64_t> statuses(swim_statuses().size());
  std::int64_t coarse = 0;
  tracker.ranks.together([&] {
    // A batch fills any GPU.
    const std::ptrdiff_t most = tracker.device->backend() == device::Backend::cuda ? 1 << 20 : 1 << 16;
    const auto room = std::make_unique_for_overwrite<particles::Swimmer[]>(std::min(most, particles.count));
    particles::SwimEngine engine(tracker.settings.swim, tracker.fields, tracker.on_device, tracker.matter,
                                 particles::RandomKey{tracker.settings.seed, 0});
    for (std::ptrdiff_t first = 0; first < particles.count; first += most) {
      const std::span batch(room.get(), std::min(most, particles.count - first));
      read_starts(particles, first, before, batch);
      engine.swim(batch);
      coarse += write_ends(batch, first, particles, statuses);
    }
  });
  particles::ModeCoverage(tracker.fields, tracker.on_device).conclude(tracker.ranks);
  if (tracker.ranks.sum(static_cast<double>(particles.count)) == 0) return;
  studies::ParticleJob job{"particles", "particles"};
  note_ends_of_swims(job, statuses, coarse, tracker.ranks, tracker.log);
}

std::vector<Particle> swim(const Case& setup, std::vector<Particle> particles, const Options& options) {
  constexpr std::ptrdiff_t width = 10;
  std::vector<double> rows;
  rows.reserve(width * particles.size());
  for (const auto& [charge, mass, x, p, time, path, status] : particles) {
    rows.insert(rows.end(), {x[0], x[1], x[2], p[0], p[1], p[2], time, path, charge, mass});
  }
  rows.resize(std::max<std::size_t>(rows.size(), width));  // so that each column has an address
  const auto states = []<class T>(T* row) {
    const auto column = [&](int i) { return Column<T>{row + i, width}; };
    return StateColumns<T>{
        {column(0), column(1), column(2)}, {column(3), column(4), column(5)}, column(6), column(7)};
  };
  std::vector<std::uint8_t> statuses(particles.size());
  swim_columns(setup,
               {std::ssize(particles),
                {&rows[8], width},
                {&rows[9], width},
                states(std::as_const(rows).data()),
                states(rows.data()),
                {statuses.data()}},
               options);
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const double* const row = &rows[i * width];
    particles[i] = {row[8], row[9], {row[0], row[1], row[2]},    {row[3], row[4], row[5]},
                    row[6], row[7], swim_statuses()[statuses[i]]};
  }
  return particles;
}

}  // namespace curlew
