#include "studies/tracking.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "core/text.hpp"
#include "fit/fit_results.hpp"
#include "particles/beams/crest.hpp"
#include "particles/tracking/swim_rules.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/memory_room.hpp"
#include "simulation/model/placement.hpp"
#include "studies/cluster_run.hpp"
#include "studies/swim_run.hpp"

namespace curlew::studies {
namespace {

namespace fs = std::filesystem;

class TrackingStudy final : public Study {
 public:
  TrackingStudy(const simulation::CaseSettings& settings, simulation::RunStorage& storage,
                std::unique_ptr<device::Device> device, const parallel::Communicator& ranks, Log& log)
      : settings_(settings),
        checkpoints_(storage.checkpoints()),
        schedule_(storage.schedule()),
        ranks_(ranks),
        log_(log),
        device_(std::move(device)),
        fields_(load_tuned_fields(settings.applied_fields, settings.particles, settings.swim, settings.seed,
                                  ranks, log)),
        on_device_(
            ranks.make_together([&] { return particles::DeviceFields(fields_, is_double(), *device_); })),
        tallies_(settings.tallies, is_double(), *device_, ranks, log),
        clusters_(settings, {settings.swim, fields_, nullptr, is_double(), settings.seed, *device_, ranks},
                  checkpoints_, log) {
    constexpr double finest_in_single = 1e-7;
    if (!is_double() && (!settings.particles.empty() || settings.fit) &&
        settings.swim.tolerance.value_or(1) <
            finest_in_single * std::min(1.0, length_of_tracks(settings.swim))) {
      log.warn(R"(single precision cannot meet this tolerance. Set precision = "double" under [solver].)");
    }
    if (settings.fit) fit_input_ = ranks.make_together([&] { return read_fit_input(*settings.fit, ranks); });
  }

  device::Backend backend() const override { return device_->backend(); }
  config::RunSize size() const override { return known_size(settings_); }

  ExitStatus run(simulation::RunStorage& storage) override {
    clusters_.open(storage.workplace());
    swims_.emplace(settings_, fields_, on_device_, device_->backend(), storage.workplace(), ranks_, log_);
    if (checkpoints_.resumed()) serialize_swims_and_tallies(*checkpoints_.resumed());
    steps_saved_ = steps_seen_ = steps();

    const bool is_done = work(storage.workplace());
    storage.begin();
    if (!is_done) return ExitStatus::stopped;
    swims_->commit();
    if (fit_results_) fit_results_->commit();
    tallies_.write(storage.workplace());
    clusters_.commit();
    return ExitStatus::done;
  }

  std::int64_t steps() const override {
    return swims_->particles_done() + clusters_.steps() + tallies_.histories_read();
  }
  std::string describe_effort(double wall_seconds) const override {
    return " in " + format_duration(wall_seconds);
  }

  void add_to(results::Json& summary) const override {
    summary["precision"] = name_of(settings_.solver.precision, dg::precision_names);
    for (const ParticleJob& job : jobs_) job.add_to(summary);
    for (const tally::TallyReport& tally : tally_reports_) tally.add_to(summary);
  }

  std::vector<results::Dataset> results() const override { return particle_datasets(settings_); }

 private:
  /// Returns false if it was stopped, with a checkpoint.
  bool work(const fs::path& folder) {
    const auto goes_on = [&] { return pause(false); };
    if (!swims_->swim(tallies_, jobs_, goes_on)) return false;
    if (!clusters_.move(jobs_, [&](bool is_the_end) { return pause(is_the_end); })) return false;
    if (!tallies_.score_files(goes_on)) return false;
    if (schedule_.saves_the_end() && (settings_.clusters.empty() || tallies_.histories_read() > 0)) {
      save();
    }

    if (settings_.fit) fit(*settings_.fit, folder);
    tally_reports_ = tallies_.conclude();
    return true;
  }

  bool is_double() const { return settings_.solver.precision == dg::Precision::float64; }

  /// Saves a checkpoint if one is due, and returns whether to go on.
  bool pause(bool is_the_end) {
    const bool is_planned = schedule_.next_after(std::exchange(steps_seen_, steps())) <= steps() ||
                            (is_the_end && schedule_.saves_the_end());
    schedule_.poll(ranks_);
    if (is_planned || schedule_.is_due()) save();
    return !schedule_.must_stop();
  }

  void save() {
    if (std::exchange(steps_saved_, steps()) == steps()) return;
    const auto serialize = [&](const checkpoint::State& state) {
      clusters_.save(state);
      serialize_swims_and_tallies(state);
    };
    schedule_.save([&] { checkpoints_.save(steps(), serialize); }, log_);
  }

  void serialize_swims_and_tallies(const checkpoint::State& state) {
    double end_time = settings_.swim.end_time;
    if (!settings_.particles.empty()) state.common("end_time", end_time);
    ranks_.together([&] {
      if (end_time != settings_.swim.end_time) checkpoints_.refuse("particles have swum to another end_time");
    });
    swims_->serialize(state / "swims");
    tallies_.serialize(state / "tallies");
  }

  void fit(const fit::FitSettings& settings, const fs::path& folder) {
    const Stopwatch clock;
    const fit::Fits fits = ranks_.make_together(
        [&] { return fit::Fits(fit_input_, settings.hypotheses, settings_.swim, fields_, on_device_); });
    fit_results_.emplace(settings, fit_input_, fits, folder, ranks_);
    std::vector<std::int64_t> counts(fit::fit_status_names.size());
    for (std::int64_t track = 0; track < std::ssize(fit_input_.guesses); ++track) {
      ++counts[static_cast<int>(fits.result(track, std::max(0, fits.best(track))).status)];
    }
    ranks_.sum_to_root(counts);
    jobs_.push_back(
        {settings.name, "tracks", {}, std::nullopt, ranks_.max(fits.kernel_seconds()), clock.seconds()});
    note_statuses(jobs_.back(), counts, fit::fit_status_names, log_);
    warn_of(jobs_.back(), std::reduce(counts.begin() + 1, counts.end()),
            "could not be fitted. The column \"status\" says why.", log_);
    fits.warn_of_misses(ranks_, log_);
  }

  const simulation::CaseSettings& settings_;
  simulation::Checkpoints& checkpoints_;
  simulation::CheckpointSchedule& schedule_;
  const parallel::Communicator& ranks_;
  Log& log_;
  std::unique_ptr<device::Device> device_;
  particles::AppliedFields fields_;
  particles::DeviceFields on_device_;
  TallyRun tallies_;
  ClusterRun clusters_;
  std::optional<SwimRun> swims_;  // once there is a folder
  fit::FitInput fit_input_;
  std::optional<fit::FitResults> fit_results_;
  std::vector<tally::TallyReport> tally_reports_;
  std::vector<ParticleJob> jobs_;
  std::int64_t steps_seen_ = 0, steps_saved_ = 0;
};

}  // namespace

std::unique_ptr<Study> make_tracking_study(const simulation::CaseSettings& settings,
                                           simulation::RunStorage& storage,
                                           const parallel::Communicator& ranks, Log& log) {
  ranks.on_root([&] {
    if (settings.particles.empty() && !settings.fit && settings.tallies.empty() &&
        settings.clusters.empty()) {
      throw InputError({settings.file.string()},
                       "there is nothing to run. Add [[particles]], [[clusters]], [fit] or [[tally]].");
    }
  });
  std::unique_ptr<device::Device> device =
      choose_device(settings.solver.backend, ranks, log, settings.solver.seat);
  simulation::MemoryRoom(*device, ranks).check(settings);
  return std::make_unique<TrackingStudy>(settings, storage, std::move(device), ranks, log);
}

}  // namespace curlew::studies
