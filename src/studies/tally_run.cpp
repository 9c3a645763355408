#include "studies/tally_run.hpp"

#include <fmt/format.h>

#include <utility>

#include "tally/particle_types.hpp"
#include "tally/scoring/tally_files.hpp"

namespace curlew::studies {

std::unique_ptr<tally::TrackFile> open_tracks_for(const tally::TallySettings& tally) {
  const tally::TrackFileSettings& tracks = tally.tracks.value();
  std::unique_ptr<tally::TrackFile> file = open_tracks(tracks);
  const tally::TrackFile::Header& header = file->header();
  refuse_bias(header, tally);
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

TallyRun::TallyRun(const std::vector<tally::TallySettings>& settings, bool is_double, device::Device& device,
                   const parallel::Communicator& ranks, Log& log)
    : device_(device), ranks_(ranks), log_(log), flights_(device) {
  for (const tally::TallySettings& own : settings) {
    std::unique_ptr<tally::TrackFile> file =
        ranks.make_together([&] { return own.tracks ? open_tracks_for(own) : nullptr; });
    jobs_.emplace_back(own, is_double, room_, device, ranks, log).file = std::move(file);
  }
}

bool TallyRun::scores(const std::string& particles) const {
  return std::ranges::any_of(jobs_, [&](const Job& job) { return job.tally.settings().scores(particles); });
}

void TallyRun::score(const std::string& particles, const std::vector<particles::Swimmer>& starts,
                     const particles::ParticleBatch& ends, particles::SwimEngine& engine) {
  if (!scores(particles)) return;
  tally::TrackFacts facts{.histories = std::ssize(starts)};
  ranks_.together([&] {
    const particles::Species* last = nullptr;
    for (const particles::ParticleLabel& label : ends.labels) {
      if (std::exchange(last, label.species) == label.species) continue;
      facts.types |= std::uint64_t{1} << tally::particle_type_of(label.species->name).value_or(0);
    }
    engine.record(starts, ends.swimmers, [&](const particles::RecordedTracks& tracks) {
      facts.segments += std::ssize(tracks.points) - std::ssize(tracks.first_points);
      for (Job& job : jobs_) {
        if (job.tally.settings().scores(particles)) flights_.score(tracks, ends, job.tally);
      }
    });
  });
  for (const tally::TrackFacts& of_a_rank : ranks_.all_gather(facts)) {
    for (Job& job : jobs_) {
      if (job.tally.settings().scores(particles)) job.scored.facts += of_a_rank;
    }
  }
}

bool TallyRun::score_files(const std::function<bool()>& goes_on) {
  for (const Job& first : jobs_) {
    if (!first.file) continue;
    std::vector<Job*> jobs;
    for (Job& job : jobs_) {
      if (job.tally.settings().tracks == first.tally.settings().tracks) jobs.push_back(&job);
    }
    if (jobs.front() == &first && !score_file(jobs, goes_on)) return false;
  }
  return true;
}

std::int64_t TallyRun::histories_read() const {
  std::int64_t all = 0;
  for (const Job& job : jobs_) all += job.file ? job.scored.facts.histories : 0;
  return all;
}

void TallyRun::serialize(const checkpoint::State& state) {
  for (int number = 0; Job & job : jobs_) {
    const checkpoint::State own = state / std::to_string(number++);
    own.common("scored", job.scored);
    job.tally.serialize(own);
  }
}

bool TallyRun::score_file(const std::vector<Job*>& jobs, const std::function<bool()>& goes_on) {
  device::Buffer<tally::Segment> on_device;
  const auto reachable = [&](std::span<const tally::Segment> segments) -> const tally::Segment* {
    if (device_.backend() == device::Backend::cpu) return segments.data();
    on_device.make_room(device_, segments.size());
    device_.stream().copy(on_device.data(), segments.data(), segments.size_bytes());
    return on_device.data();
  };
  const tally::HistorySink sink{
      [&](std::span<const tally::Segment> segments, std::span<const std::int64_t> starts) {
        const tally::SegmentBatch batch{reachable(segments), starts};
        for (Job* job : jobs) job->tally.add(batch);
      },
      [&](std::span<const tally::Segment> segments) {
        const std::array<std::int64_t, 2> starts{0, std::ssize(segments)};
        const tally::SegmentBatch piece{reachable(segments), starts};
        for (Job* job : jobs) job->tally.add_to_long_history(piece);
      },
      [&](bool is_whole) {
        for (Job* job : jobs) job->tally.end_long_history(is_whole);
      }};
  bool is_whole = true;
  stream_tracks(*jobs[0]->file, jobs[0]->tally.settings().tracks.value().path.string(), sink, ranks_, log_,
                jobs[0]->scored, [&](const tally::StreamPlace& place) {
                  for (Job* job : jobs) job->scored = place;
                  return is_whole = goes_on();
                });
  return is_whole;
}

std::int64_t TallyRun::histories_of(const Job& job) const {
  const tally::TallySettings& settings = job.tally.settings();
  const Origin& origin = settings.tracks ? settings.tracks->origin : settings.origin;
  if (job.scored.facts.histories == 0) throw InputError(origin, "there is no whole history to tally.");
  if (job.file) refuse_bias(job.file->header(), settings, job.scored.facts);
  if (settings.histories && *settings.histories < job.scored.facts.histories) {
    log_.warn(
        fmt::format("\"{}\" has histories = {}, but {} were found. The flux is per the first, and its errors "
                    "are those of the second.",
                    settings.name, *settings.histories, job.scored.facts.histories));
  }
  return settings.histories.value_or(job.scored.facts.histories);
}

std::vector<tally::TallyReport> TallyRun::conclude() {
  std::vector<tally::TallyReport> reports;
  for (Job& job : jobs_) {
    job.result = job.tally.result(
        {ranks_.make_together([&] { return histories_of(job); }), job.scored.facts.histories}, ranks_);
    const double seconds = ranks_.max(job.tally.kernel_seconds());
    if (!ranks_.is_root()) continue;
    reports.push_back(
        report_on(job.tally.settings(), job.tally.cells(), job.result, job.scored.facts.types, log_));
    reports.back().work = {job.scored.facts.segments, job.result.crossings, seconds};
  }
  return reports;
}

void TallyRun::write(const std::filesystem::path& folder) const {
  ranks_.on_root([&] {
    for (const Job& job : jobs_) write_tally(job.tally.settings(), job.tally.cells(), job.result, folder);
  });
}

}  // namespace curlew::studies
