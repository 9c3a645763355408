#include "simulation/particle_run.hpp"

#include <fmt/format.h>

#include <list>
#include <numeric>

#include "core/files.hpp"
#include "core/text.hpp"
#include "fit/fit_results.hpp"
#include "particles/particle_results.hpp"
#include "particles/swim_rules.hpp"
#include "report/report.hpp"
#include "simulation/cluster_run.hpp"
#include "simulation/output_folder.hpp"
#include "simulation/placement.hpp"
#include "simulation/progress.hpp"
#include "simulation/tally_run.hpp"

namespace curlew {
namespace {

namespace fs = std::filesystem;

class ParticleRun {
 public:
  ParticleRun(const CaseSettings& settings, Checkpoints& checkpoints, const Stopwatch& clock,
              const Communicator& ranks, Log& log)
      : settings_(settings),
        checkpoints_(checkpoints),
        clock_(clock),
        folder_(checkpoints.folder()),
        ranks_(ranks),
        log_(log),
        device_(choose_device(settings.solver.backend, ranks, log)),
        fields_(ranks.make_together([&] { return load_applied_fields(settings.applied_fields, log); })),
        on_device_(ranks.make_together([&] {
          return DeviceFields(fields_, settings.solver.precision == Precision::float64, *device_);
        })),
        tallies_(settings.tallies, settings.solver.precision == Precision::float64, *device_, ranks, log),
        clusters_(settings,
                  {settings.swim, fields_, nullptr, settings.solver.precision == Precision::float64,
                   settings.seed, *device_, ranks},
                  checkpoints, clock, log) {
    if (settings.checkpoint.is_given && settings.clusters.empty()) {
      log.warn("[checkpoint] has no effect: swims, fits and tallies without a mesh run in one go.");
    }
    constexpr double finest_in_single = 1e-7;
    if (settings.solver.precision == Precision::float32 && (!settings.particles.empty() || settings.fit) &&
        settings.swim.tolerance.value_or(1) <
            finest_in_single * std::min(1.0, length_of_tracks(settings.swim))) {
      log.warn(R"(single precision cannot meet this tolerance. Set precision = "double" under [solver].)");
    }
  }

  void swim(const ParticleSettings& particles, std::uint64_t stream) {
    const Stopwatch clock;
    const std::unique_ptr<ParticleSource> source =
        open_particles(particles, settings_.seed, stream, ranks_, log_);
    ParticleResults& results = particle_results_.emplace_back(particles, folder_, ranks_);
    SwimEngine engine(settings_.swim, fields_, on_device_);
    std::vector<double> counts(swim_status_names.size());
    double steps = 0;
    double coarse = 0;
    double last_report = 0;
    while (std::optional<ParticleBatch> batch = source->next()) {
      const bool swims_twice = particles.has_trajectories || tallies_.scores(particles.name);
      const std::vector<Swimmer> starts = swims_twice ? batch->swimmers : std::vector<Swimmer>{};
      ranks_.together([&] { engine.swim(batch->swimmers); });
      results.add(starts, *batch, engine, log_);
      tallies_.score(particles.name, starts, *batch, engine);
      for (const Swimmer& swimmer : batch->swimmers) {
        ++counts[static_cast<int>(swimmer.status)];
        steps += swimmer.tries;
        coarse += swimmer.is_coarse ? 1 : 0;
      }
      if (clock.seconds() > last_report + (log_.is_terminal() ? 0.5 : 10)) {
        log_.progress(fmt::format("{}: {:.0f}%", particles.name, 100 * source->share_done()));
        last_report = clock.seconds();
      }
    }
    note({particles.name,
          "particles",
          {},
          ranks_.sum(steps),
          ranks_.max(engine.kernel_seconds()),
          clock.seconds()},
         counts, swim_status_names);
    for (std::size_t status = 0; status < counts.size(); ++status) {
      const std::string trouble(trouble_with(static_cast<SwimStatus>(status)));
      if (!trouble.empty()) warn_of(particles.name, counts[status], trouble);
    }
    warn_of(particles.name, ranks_.sum(coarse),
            "turned by over a radian in one step, so their results are wrong. Shorten \"step\", or leave it "
            "out.");
  }

  void fit(const FitSettings& settings) {
    const Stopwatch clock;
    const FitInput input = ranks_.make_together([&] { return read_fit_input(settings, ranks_); });
    const Fits fits = ranks_.make_together(
        [&] { return Fits(input, settings.hypotheses, settings_.swim, fields_, on_device_); });
    fit_results_.emplace(settings, input, fits, folder_, ranks_);
    std::vector<double> counts(fit_status_names.size());
    for (std::int64_t track = 0; track < std::ssize(input.guesses); ++track) {
      ++counts[static_cast<int>(fits.result(track, std::max(0, fits.best(track))).status)];
    }
    note({settings.name, "tracks", {}, std::nullopt, ranks_.max(fits.kernel_seconds()), clock.seconds()},
         counts, fit_status_names);
    warn_of(settings.name, std::accumulate(counts.begin() + 1, counts.end(), 0.0),
            "could not be fitted. The column \"status\" says why.");
  }

  bool move_clusters() { return clusters_.move(jobs_); }

  void tally() {
    tallies_.score_files();
    tally_reports_ = tallies_.conclude();
  }

  void commit(bool was_stopped) {
    checkpoints_.claim_folder();
    ranks_.on_root([&] { prepare_output_folder(folder_, settings_); });
    if (!was_stopped) {
      for (ParticleResults& results : particle_results_) results.commit();
      if (fit_results_) fit_results_->commit();
      tallies_.write(folder_);
      clusters_.write();
    }
    ranks_.on_root([&] {
      write_summary(folder_,
                    {device_->backend(), settings_.solver.precision, ranks_.size(), clock_.seconds(), jobs_,
                     tally_reports_, checkpoints_.resumed_step(), was_stopped},
                    log_);
      write_report(settings_, folder_, log_);
    });
    if (!was_stopped) {
      log_.info(fmt::format("finished in {}. The results are in {}", format_duration(clock_.seconds()),
                            folder_.string()));
    }
  }

 private:
  /// Leaves the sums over the ranks in the root's `counts`.
  void note(ParticleJob job, std::vector<double>& counts, const std::vector<std::string>& statuses) {
    ranks_.sum_to_root(counts);
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] == 0) continue;
      job.statuses.emplace_back(statuses[i], static_cast<std::int64_t>(counts[i]));
      parts.push_back(fmt::format("{:.0f} {}", counts[i], statuses[i]));
    }
    if (parts.empty()) log_.warn(fmt::format("\"{}\" has no {}: its file has no rows.", job.name, job.items));
    if (!parts.empty()) log_.info(fmt::format("{}: {}", job.name, listed(parts, "and")));
    jobs_.push_back(std::move(job));
  }

  void warn_of(const std::string& name, double count, const std::string& trouble) {
    if (count > 0) log_.warn(fmt::format("{:.0f} of \"{}\" {}", count, name, trouble));
  }

  const CaseSettings& settings_;
  Checkpoints& checkpoints_;
  const Stopwatch& clock_;
  fs::path folder_;
  const Communicator& ranks_;
  Log& log_;
  std::unique_ptr<Device> device_;
  AppliedFields fields_;
  DeviceFields on_device_;
  TallyRun tallies_;
  std::vector<TallyReport> tally_reports_;
  std::list<ParticleResults> particle_results_;
  std::optional<FitResults> fit_results_;
  ClusterRun clusters_;
  std::vector<ParticleJob> jobs_;
};

}  // namespace

ExitStatus run_particles(const CaseSettings& settings, Checkpoints& checkpoints, const Stopwatch& clock,
                         const Communicator& ranks, Log& log) {
  const fs::path& folder = checkpoints.folder();
  bool is_new_folder = false;
  try {
    ParticleRun run(settings, checkpoints, clock, ranks, log);
    ranks.on_root([&] {
      if (settings.particles.empty() && !settings.fit && settings.tallies.empty() &&
          settings.clusters.empty()) {
        throw InputError({settings.file.string()},
                         "there is nothing to run. Add [[particles]], [[clusters]], [fit] or [[tally]].");
      }

      is_new_folder = !fs::exists(folder);
      create_folder(folder);
    });
    for (std::size_t i = 0; i < settings.particles.size(); ++i) run.swim(settings.particles[i], i);
    if (settings.fit) run.fit(*settings.fit);
    const bool was_stopped = !run.move_clusters();
    if (!was_stopped) run.tally();
    run.commit(was_stopped);
    return was_stopped ? ExitStatus::stopped : ExitStatus::done;
  } catch (const SharedError&) {
    std::error_code not_empty;
    if (is_new_folder) fs::remove(folder, not_empty);
    throw;
  }
}

}  // namespace curlew
