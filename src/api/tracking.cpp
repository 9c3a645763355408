#include <fmt/format.h>

#include "context.hpp"
#include "core/constants.hpp"
#include "core/text.hpp"
#include "fit/fit_case.hpp"
#include "fit/fitter.hpp"
#include "particles/beams/crest.hpp"
#include "simulation/model/placement.hpp"
#include "studies/swim_run.hpp"

namespace curlew {
namespace {

simulation::CaseSettings without_a_mesh(const Case& setup, const parallel::Communicator& ranks) {
  simulation::CaseSettings settings = CaseParser::parse(setup, ranks);
  if (!settings.mesh) return settings;
  throw InputError(Origin{settings.file.string()},
                   "swims and fits take applied fields alone. For particles in a mesh, run the case.");
}

/// A case's applied fields, on this rank's device.
struct Tracker : Context {
  Tracker(const Case& setup, const Options& options)
      : Context(options), settings(without_a_mesh(setup, ranks)) {}

  simulation::CaseSettings settings;
  std::unique_ptr<device::Device> device = choose_device(settings.solver.backend, ranks, log);
  particles::AppliedFields fields = load_tuned_fields(settings.applied_fields, settings.particles,
                                                      settings.swim, settings.seed, ranks, log);
  particles::DeviceFields on_device = ranks.make_together([&] {
    return particles::DeviceFields(fields, settings.solver.precision == dg::Precision::float64, *device);
  });
};

/// Reads the particles from `first` on.
void read_starts(const ParticleColumns& all, std::ptrdiff_t first, std::span<particles::Swimmer> swimmers) {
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
    swimmers[i - first] = {state, charge, mass};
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

fit::FitInput input_of(const FitProblem& problem) {
  fit::FitInput input;
  for (const auto& [from, to] : problem.wires) {
    const std::optional<fit::Wire> wire = fit::wire_between(to_point(from), to_point(to));
    if (!wire) {
      throw InputError(Origin{fmt::format("wire {}", input.wires.size())},
                       "its two points must be finite, and differ.");
    }
    input.wires.push_back(*wire);
  }
  for (const auto& [charge, position, momentum] : problem.guesses) {
    input.guesses.push_back({to_point(position), to_point(momentum), charge, 0, 0});
  }
  std::vector<fit::TrackHit> hits;
  hits.reserve(problem.hits.size());
  for (const auto& [track, wire, distance, sigma] : problem.hits) {
    const auto refuse = [&](const std::string& fault) {
      throw InputError(Origin{fmt::format("hit {}", hits.size())}, fault);
    };
    if (track < 0 || track >= std::ssize(input.guesses)) refuse("its track has no guess.");
    if (wire < 0 || wire >= std::ssize(input.wires)) refuse("there is no such wire.");
    if (!std::isfinite(distance + sigma) || sigma <= 0) {
      refuse("its distance must be finite, and its error above 0.");
    }
    hits.push_back({track, {static_cast<std::int32_t>(wire), distance, sigma}});
  }
  input.set_hits(hits);
  return input;
}

FitSolution solution_of(const FitProblem& problem, const fit::Fits& fits) {
  const auto hypotheses = static_cast<int>(problem.hypotheses.size());
  FitSolution solution{std::vector<FittedTrack>(problem.guesses.size() * hypotheses)};
#pragma omp parallel for
  for (std::ptrdiff_t i = 0; i < std::ssize(solution.tracks); ++i) {
    solution.tracks[i] = fits.fitted(i / hypotheses, static_cast<int>(i % hypotheses));
  }
  std::vector<int> seen(problem.guesses.size());
  for (const FitProblem::Hit& hit : problem.hits) {
    const int own = seen[hit.track]++;
    for (int hypothesis = 0; hypothesis < hypotheses; ++hypothesis) {
      const bool is_fitted = fits.result(hit.track, hypothesis).status == fit::FitStatus::converged;
      solution.residuals.push_back(is_fitted ? fits.residuals(hit.track, hypothesis)[own] : NAN);
      solution.pulls.push_back(is_fitted ? fits.pull(hit.track, hypothesis, own) : NAN);
    }
  }
  return solution;
}

}  // namespace

const std::vector<std::string>& swim_statuses() { return particles::swim_status_names; }
const std::vector<std::string>& fit_statuses() { return fit::fit_status_names; }

Particle particle_of(const std::string& species) {
  const Origin origin{"the species " + excerpt(species)};
  const particles::Species* const known = particles::find_species(species);
  if (known == nullptr) throw InputError(origin, particles::unknown_species(species));
  if (lacks_sign(species, *known)) throw InputError(origin, "add the sign of its charge.");
  return {known->charge, known->mass};
}

void swim_columns(const Case& setup, const ParticleColumns& particles, const Options& options) {
  Tracker tracker(setup, options);
  tracker.settings.swim.require_an_end(Origin{tracker.settings.file.string()});
  std::vector<std::int64_t> statuses(swim_statuses().size());
  std::int64_t coarse = 0;
  tracker.ranks.together([&] {
    // A batch fills any GPU, and pinned memory takes it there several times as fast as the caller's would.
    const std::ptrdiff_t most = tracker.device->backend() == device::Backend::cuda ? 1 << 20 : 1 << 16;
    const device::Buffer<particles::Swimmer> room(*tracker.device, std::min(most, particles.count),
                                                  device::Memory::pinned);
    particles::SwimEngine engine(tracker.settings.swim, tracker.fields, tracker.on_device);
    for (std::ptrdiff_t first = 0; first < particles.count; first += most) {
      const std::span batch(room.data(), std::min(most, particles.count - first));
      read_starts(particles, first, batch);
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

FitSolution fit_tracks(const Case& setup, const FitProblem& problem, const Options& options) {
  Tracker tracker(setup, options);
  fit::FitInput input;
  const fit::Fits fits = tracker.ranks.make_together([&] {
    if (problem.hypotheses.empty()) throw InputError(Origin{"the hypotheses"}, "give at least one species.");
    std::vector<particles::Species> hypotheses;
    hypotheses.reserve(problem.hypotheses.size());
    for (const std::string& name : problem.hypotheses) {
      hypotheses.push_back(fit::hypothesis_named(name, Origin{"the hypothesis " + excerpt(name)}));
    }
    input = input_of(problem);
    return fit::Fits(input, hypotheses, tracker.settings.swim, tracker.fields, tracker.on_device);
  });
  fits.warn_of_misses(tracker.ranks, tracker.log);
  FitSolution solution = tracker.ranks.make_together([&] { return solution_of(problem, fits); });
  std::int64_t failed = 0;
  for (auto own = solution.tracks.begin(); own != solution.tracks.end();
       own += std::ssize(problem.hypotheses)) {
    failed +=
        std::none_of(own, own + std::ssize(problem.hypotheses), std::mem_fn(&FittedTrack::is_best)) ? 1 : 0;
  }
  if (const double all = tracker.ranks.sum(static_cast<double>(failed)); all > 0) {
    tracker.log.warn(fmt::format(R"({} of the tracks could not be fitted. Their "status" says why.)", all));
  }
  return solution;
}

}  // namespace curlew
