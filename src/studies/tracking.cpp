#include "studies/tracking.hpp"

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "particles/beams/crest.hpp"
#include "particles/tracking/swim_rules.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/memory_room.hpp"
#include "simulation/model/placement.hpp"
#include "studies/cluster_run.hpp"
#include "studies/fit_run.hpp"
#include "studies/swim_run.hpp"

namespace curlew::studies {
namespace {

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
        material_mesh_(load_material_mesh(settings.swim, ranks, log)),
        matter_(
            ranks.make_together([&] { return particles::Matter(settings.swim, material_mesh_, *device_); })),
        fields_(load_tuned_fields(settings.applied_fields, settings.particles, settings.swim, material_mesh_,
                                  settings.seed, ranks, log)),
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
    if (settings.fit) {
      fits_.emplace(*settings.fit, fit::FitSetup{settings.swim, fields_, on_device_, matter_}, ranks, log);
    }
  }

  device::Backend backend() const override { return device_->backend(); }
  config::RunSize size() const override { return known_size(settings_); }

  ExitStatus run(simulation::RunStorage& storage) override {
    clusters_.open(storage.workplace());
    swims_.emplace(settings_, fields_, on_device_, matter_, storage.workplace(), ranks_, log_);
    if (fits_) fits_->open(storage.workplace());
    if (checkpoints_.resumed()) serialize_jobs(*checkpoints_.resumed());
    steps_saved_ = steps_seen_ = steps();

    const bool is_done = work();
    storage.begin();
    if (!is_done) return ExitStatus::stopped;
    swims_->commit();
    if (fits_) fits_->commit();
    tallies_.write(storage.workplace());
    clusters_.commit();
    return ExitStatus::done;
  }

  std::int64_t steps() const override {
    return swims_->particles_done() + clusters_.steps() + tallies_.histories_read() +
           (fits_ ? fits_->tracks_done() : 0);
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
  bool work() {
    const auto goes_on = [&] { return pause(false); };
    if (!swims_->swim(tallies_, jobs_, goes_on)) return false;
    if (!clusters_.move(jobs_, [&](bool is_the_end) { return pause(is_the_end); })) return false;
    if (!tallies_.score_files(goes_on)) return false;
    if (fits_ && !fits_->fit(jobs_, goes_on)) return false;
    if (schedule_.saves_the_end() && (settings_.clusters.empty() || tallies_.histories_read() > 0 || fits_)) {
      save();
    }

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
      serialize_jobs(state);
    };
    schedule_.save([&] { checkpoints_.save(steps(), serialize); }, log_);
  }

  void serialize_jobs(const checkpoint::State& state) {
    double end_time = settings_.swim.end_time;
    if (!settings_.particles.empty()) state.common("end_time", end_time);
    ranks_.together([&] {
      if (end_time != settings_.swim.end_time) checkpoints_.refuse("particles have swum to another end_time");
    });
    swims_->serialize(state / "swims");
    tallies_.serialize(state / "tallies");
    if (fits_ && state.has("fits/done")) fits_->serialize(state / "fits");
  }

  const simulation::CaseSettings& settings_;
  simulation::Checkpoints& checkpoints_;
  simulation::CheckpointSchedule& schedule_;
  const parallel::Communicator& ranks_;
  Log& log_;
  std::unique_ptr<device::Device> device_;
  particles::MaterialMesh material_mesh_;
  particles::Matter matter_;
  particles::AppliedFields fields_;
  particles::DeviceFields on_device_;
  TallyRun tallies_;
  ClusterRun clusters_;
  std::optional<SwimRun> swims_;  // once there is a folder
  std::optional<FitRun> fits_;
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
