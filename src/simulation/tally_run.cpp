#include "simulation/tally_run.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/text.hpp"
#include "tally/particle_types.hpp"
#include "tally/tally_files.hpp"

namespace curlew {
namespace {

bool is_of(const Tally& tally, const std::string& particles) {
  const std::vector<std::string>& names = tally.settings().particles;
  return std::count(names.begin(), names.end(), particles) > 0;
}

}  // namespace

std::unique_ptr<TrackFile> open_tracks_for(const TallySettings& tally) {
  const TrackFileSettings& tracks = tally.tracks.value();
  std::unique_ptr<TrackFile> file = open_tracks(tracks);
  const TrackFile::Header& header = file->header();
  if (tally.needs_energy() && !header.for_energies.empty()) {
    throw InputError(tracks.origin, "bins and responses need energies with a unit, and the file has none. " +
                                        header.for_energies);
  }
  if (!tally.types.empty() && !header.for_types.empty()) {
    throw InputError(
        tracks.origin,
        "the file does not say which particles it holds, so \"species\" cannot choose. " + header.for_types);
  }
  return file;
}

TallyRun::TallyRun(const std::vector<TallySettings>& settings, bool is_double, Device& device,
                   const Communicator& ranks, Log& log)
    : device_(device), ranks_(ranks), log_(log), flights_(device) {
  for (const TallySettings& own : settings) {
    std::unique_ptr<TrackFile> file =
        ranks.make_together([&] { return own.tracks ? open_tracks_for(own) : nullptr; });
    jobs_.emplace_back(own, is_double, room_, device, ranks, log).file = std::move(file);
  }
}

bool TallyRun::scores(const std::string& particles) const {
  return std::any_of(jobs_.begin(), jobs_.end(), [&](const Job& job) { return is_of(job.tally, particles); });
}

void TallyRun::score(const std::string& particles, const std::vector<Swimmer>& starts,
                     const ParticleBatch& ends, SwimEngine& engine) {
  if (!scores(particles)) return;
  ranks_.together([&] {
    TrackFacts facts{.histories = std::ssize(starts)};
    const Species* last = nullptr;
    for (const ParticleLabel& label : ends.labels) {
      if (std::exchange(last, label.species) == label.species) continue;
      facts.types |= std::uint64_t{1} << particle_type_of(label.species->name).value_or(0);
    }
    engine.record(starts, ends.swimmers, [&](const RecordedTracks& tracks) {
      facts.segments += std::ssize(tracks.points) - std::ssize(tracks.first_points);
      for (Job& job : jobs_) {
        if (is_of(job.tally, particles)) flights_.score(tracks, ends, job.tally);
      }
    });
    for (Job& job : jobs_) {
      if (is_of(job.tally, particles)) job.facts += facts;
    }
  });
}

void TallyRun::score_files() {
  for (const Job& first : jobs_) {
    if (!first.file) continue;
    std::vector<Job*> jobs;
    for (Job& job : jobs_) {
      if (job.tally.settings().tracks == first.tally.settings().tracks) jobs.push_back(&job);
    }
    score_file(jobs);
  }
}

void TallyRun::score_file(const std::vector<Job*>& jobs) {
  Buffer<Segment> on_device;
  const auto reachable = [&](std::span<const Segment> segments) -> const Segment* {
    if (device_.backend() == Backend::cpu) return segments.data();
    on_device.make_room(device_, segments.size());
    device_.stream().copy(on_device.data(), segments.data(), segments.size_bytes());
    return on_device.data();
  };
  const HistorySink sink{[&](std::span<const Segment> segments, std::span<const std::int64_t> starts) {
                           const SegmentBatch batch{reachable(segments), starts};
                           for (Job* job : jobs) job->tally.add(batch);
                         },
                         [&](std::span<const Segment> segments) {
                           const std::array<std::int64_t, 2> starts{0, std::ssize(segments)};
                           const SegmentBatch piece{reachable(segments), starts};
                           for (Job* job : jobs) job->tally.add_to_long_history(piece);
                         },
                         [&](bool is_whole) {
                           for (Job* job : jobs) job->tally.end_long_history(is_whole);
                         }};
  const TrackFacts facts = stream_tracks(
      *jobs[0]->file, jobs[0]->tally.settings().tracks.value().path.string(), sink, ranks_, log_);
  for (Job* job : jobs) {
    job->facts = facts;
    job->file.reset();
  }
}

std::int64_t TallyRun::histories_of(const Job& job) const {
  const TallySettings& settings = job.tally.settings();
  const Origin& origin = settings.tracks ? settings.tracks->origin : settings.origin;
  if (job.facts.histories == 0) throw InputError(origin, "there is no whole history to tally.");
  if (settings.histories && *settings.histories < job.facts.histories) {
    log_.warn(
        fmt::format("\"{}\" has histories = {}, but {} were found. Its errors take those as independent, so "
                    "they may be too small.",
                    settings.name, *settings.histories, job.facts.histories));
  }
  return settings.histories.value_or(job.facts.histories);
}

TallyReport TallyRun::report_on(const Job& job) {
  const TallySettings& settings = job.tally.settings();
  const Cells& cells = job.tally.cells();
  const Estimate& flux = job.result.flux;
  std::uint64_t chosen = settings.types.empty() ? ~std::uint64_t{0} : 0;
  for (const int type : settings.types) chosen |= std::uint64_t{1} << type;
  TallyReport report{.name = settings.name,
                     .histories = job.result.histories,
                     .segments = job.facts.segments,
                     .crossings = job.result.crossings,
                     .cells = cells.count(),
                     .species = names_of_types(job.facts.types & chosen),
                     .relative_error = flux.whole_relative_error,
                     .kernel_seconds = ranks_.max(job.tally.kernel_seconds())};
  if (!ranks_.is_root()) return report;

  double volume = 0;
  for (std::int32_t index = 0; index < cells.count(); ++index) {
    const double own = cells.row(index).volume;
    volume += own;
    report.mean_flux += own * flux.values[index];
    report.summed_flux += flux.values[index];
  }
  report.mean_flux /= volume;
  const bool has_names = (job.facts.types & chosen) > 1;
  log_.info(fmt::format(
      "{}: {}{}, {}. The mean flux is {:.5g} per m² and history{}, and the cells sum to {:.5g}",
      settings.name, counted(report.histories, "history", "histories"),
      has_names ? " of " + listed(report.species, "and") : "",
      counted(report.crossings, "crossing", "crossings"), report.mean_flux,
      std::isnan(report.relative_error) ? "" : fmt::format(" ± {:.3g}%", 100 * report.relative_error),
      report.summed_flux));
  if (report.crossings == 0) {
    log_.warn(
        fmt::format("nothing scored in \"{}\". {}", settings.name,
                    report.species.empty() && job.facts.types != 0
                        ? fmt::format("Its tracks are of {}.", listed(names_of_types(job.facts.types), "and"))
                        : "Check length_unit, where its cells lie, and any energy_bins."));
  }
  return report;
}

std::vector<TallyReport> TallyRun::conclude() {
  std::vector<TallyReport> reports;
  for (Job& job : jobs_) {
    if (!job.tally.settings().tracks) {
      const std::vector<TrackFacts> of_ranks = ranks_.all_gather(std::exchange(job.facts, {}));
      for (const TrackFacts& facts : of_ranks) job.facts += facts;
    }
    job.result = job.tally.result(
        {ranks_.make_together([&] { return histories_of(job); }), job.facts.histories}, ranks_);
    reports.push_back(report_on(job));
  }
  return reports;
}

void TallyRun::write(const std::filesystem::path& folder) const {
  ranks_.on_root([&] {
    for (const Job& job : jobs_) write_tally(job.tally, job.result, folder);
  });
}

}  // namespace curlew
