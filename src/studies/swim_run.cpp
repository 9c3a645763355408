#include "studies/swim_run.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <thread>

#include "core/stopwatch.hpp"
#include "particles/beams/beam_files.hpp"
#include "particles/tracking/swim_rules.hpp"

namespace curlew::studies {
namespace {

/// Leaves cores to the threads that read and write, if there are many. Each parallel loop would otherwise
/// wait for a thread that shares its core.
class SpareThreads : Immovable {
 public:
  explicit SpareThreads(int count) { omp_set_num_threads(all_ - std::min(count, all_ / 4)); }
  ~SpareThreads() { omp_set_num_threads(all_); }

 private:
  int all_ = omp_get_max_threads();
};

}  // namespace

void note_ends_of_swims(ParticleJob& job, std::vector<std::int64_t> counts, std::int64_t coarse,
                        const parallel::Communicator& ranks, Log& log) {
  ranks.sum_to_root(counts);
  note_statuses(job, counts, particles::swim_status_names, log);
  for (std::size_t status = 0; status < counts.size(); ++status) {
    const std::string_view trouble = trouble_with(static_cast<particles::SwimStatus>(status));
    if (!trouble.empty()) warn_of(job, counts[status], trouble, log);
  }
  warn_of(
      job, std::llround(ranks.sum(static_cast<double>(coarse))),
      R"(turned by over a radian in one step, so their results are wrong. Shorten "step", or leave it out.)",
      log);
}

SwimRun::Set::Set(const simulation::CaseSettings& all, std::size_t own_number,
                  const std::filesystem::path& folder, const parallel::Communicator& ranks, Log& log)
    : settings(all.particles[own_number]),
      number(static_cast<int>(own_number)),
      key{all.seed, own_number},
      source(open_particles(settings, all.seed, number, ranks, log)),
      results(settings, folder, ranks) {}

SwimRun::SwimRun(const simulation::CaseSettings& settings, const particles::AppliedFields& fields,
                 const particles::DeviceFields& on_device, const particles::Matter& matter,
                 const std::filesystem::path& folder, const parallel::Communicator& ranks, Log& log)
    : rules_(settings.swim),
      fields_(fields),
      on_device_(on_device),
      matter_(matter),
      ranks_(ranks),
      log_(log),
      coverage_(fields, on_device),
      folder_(folder) {
  ranks.together([&] {
    for (const particles::ScreensSettings& each : settings.screens) {
      screens_.emplace_back(each, rules_, fields, matter, settings.solver.precision == dg::Precision::float64,
                            on_device.device());
    }
  });
  // A run can stop only between rounds, so on the CPU they start small. A GPU needs large ones to be busy.
  const double first_round = is_on_a_gpu() ? 1 : std::min(1.0, ranks.max(omp_get_max_threads()) / 1024);
  for (std::size_t number = 0; number < settings.particles.size(); ++number) {
    sets_.emplace_back(settings, number, folder, ranks, log).source->place().round_size = first_round;
  }
}

bool SwimRun::swim_round(Set& set, particles::SwimEngine& engine, TallyRun& tallies) {
  const Stopwatch clock;
  particles::ParticleBatch* const batch = set.source->next();
  if (batch == nullptr) return false;
  // On the CPU, the swim needs all cores, and the rounds grow.
  const std::jthread reader =
      is_on_a_gpu() ? std::jthread([&] { set.source->read_ahead(); }) : std::jthread();
  const bool needs_starts = set.settings.has_trajectories || tallies.scores(set.settings.name);
  const std::vector<particles::Swimmer> starts =
      needs_starts ? batch->swimmers : std::vector<particles::Swimmer>{};
  ranks_.together([&] {
    for (particles::SwimScreens& each : screens_) {
      if (each.settings().takes(set.number)) each.score(*batch, set.key);
    }
    engine.swim(batch->swimmers);
  });
  set.results.add(starts, *batch, engine);
  tallies.score(set.settings.name, starts, *batch, engine);
  std::int64_t* const statuses = set.statuses.data();
  std::int64_t steps = 0, coarse = 0;
#pragma omp parallel for reduction(+ : steps, coarse, statuses[:set.statuses.size()])
  for (const particles::Swimmer& swimmer : batch->swimmers) {
    ++statuses[static_cast<int>(swimmer.status)];
    steps += swimmer.tries;
    coarse += swimmer.is_coarse ? 1 : 0;
  }
  set.steps += steps;
  set.coarse += coarse;

  constexpr double short_seconds = 0.5;
  double& size = set.source->place().round_size;
  if (ranks_.max(clock.seconds()) < short_seconds) size = std::min(1.0, 4 * size);
  return true;
}

bool SwimRun::swim(TallyRun& tallies, std::vector<ParticleJob>& jobs, const std::function<bool()>& goes_on) {
  const SpareThreads for_files(is_on_a_gpu() ? 2 : 0);
  for (Set& set : sets_) {
    const Stopwatch clock;
    particles::SwimEngine engine(rules_, fields_, on_device_, matter_, set.key);
    for (Stopwatch since_report; swim_round(set, engine, tallies);) {
      if (!goes_on()) return false;
      if (since_report.seconds() < (log_.is_live() ? 0.5 : 10)) continue;
      const particles::ParticleSource::Place& place = set.source->place();
      log_.progress(fmt::format("{}: {}%", set.settings.name, 100 * place.next / place.end),
                    static_cast<double>(place.next) / static_cast<double>(place.end));
      since_report = {};
    }
    jobs.push_back(report(set, ranks_.max(engine.kernel_seconds()), clock.seconds()));
  }
  coverage_.conclude(ranks_);
  return true;
}

ParticleJob SwimRun::report(const Set& set, double kernel_seconds, double wall_seconds) const {
  ParticleJob job{set.settings.name, "particles", {}, ranks_.sum(static_cast<double>(set.steps)),
                  kernel_seconds,    wall_seconds};
  note_ends_of_swims(job, set.statuses, set.coarse, ranks_, log_);
  return job;
}

std::int64_t SwimRun::particles_done() const {
  std::int64_t all = 0;
  for (const Set& set : sets_) all += set.source->place().particles;
  return all;
}

void SwimRun::serialize(const checkpoint::State& state) {
  coverage_.serialize(state / "modes");
  for (int number = 0; Set & set : sets_) {
    const checkpoint::State own = state / std::to_string(number++);
    own.common("place", set.source->place().next, set.source->place().particles);
    own.sum("steps", set.steps);
    own.sum("coarse", set.coarse);
    for (std::size_t i = 0; i < set.statuses.size(); ++i) {
      own.sum("statuses/" + particles::swim_status_names[i], set.statuses[i]);
    }
    set.results.serialize(own);
  }
  for (int number = 0; particles::SwimScreens & each : screens_) {
    each.serialize(state / fmt::format("screens_{}", number++));
  }
}

void SwimRun::commit() {
  for (Set& set : sets_) {
    set.results.commit(log_);
    ranks_.on_root([&] { save_in_other_formats(set.settings, folder_); });
  }
  for (const particles::SwimScreens& each : screens_) each.write(folder_, ranks_, log_);
}

}  // namespace curlew::studies
