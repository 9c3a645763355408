#pragma once

#include <list>

#include "tally/readers/track_stream.hpp"
#include "tally/scoring/flight_scorer.hpp"
#include "tally/scoring/tally_report.hpp"

namespace curlew::studies {

/// A case's tallies, from their cells to their files. All ranks must make each call.
class TallyRun {
 public:
  /// Loads the cells and opens the files, so that bad input shows before any work is done.
  TallyRun(const std::vector<tally::TallySettings>& settings, bool is_double, device::Device& device,
           const parallel::Communicator& ranks, Log& log);

  bool scores(const std::string& particles) const;
  /// Scores one round of the named particles, which went from `starts` to `ends`.
  void score(const std::string& particles, const std::vector<particles::Swimmer>& starts,
             const particles::ParticleBatch& ends, particles::SwimEngine& engine);
  /// Reads each file once, for all of its tallies. Returns false as soon as `goes_on` does.
  bool score_files(const std::function<bool()>& goes_on);

  /// The number of histories read from track files.
  std::int64_t histories_read() const;
  void serialize(const checkpoint::State& state);

  /// Sums over the ranks, and reports on each tally. Only the root's list is valid.
  std::vector<tally::TallyReport> conclude();
  void write(const std::filesystem::path& folder) const;

 private:
  struct Job {
    Job(const tally::TallySettings& settings, bool is_double, tally::ScoringRoom& room,
        device::Device& device, const parallel::Communicator& ranks, Log& log)
        : tally(settings, is_double, room, device, ranks, log) {}

    tally::Tally tally;
    std::unique_ptr<tally::TrackFile> file;
    tally::StreamPlace scored;
    tally::TallyResult result{};
  };

  bool score_file(const std::vector<Job*>& jobs, const std::function<bool()>& goes_on);
  std::int64_t histories_of(const Job& job) const;

  device::Device& device_;
  const parallel::Communicator& ranks_;
  Log& log_;
  tally::ScoringRoom room_;
  tally::FlightScorer flights_;
  std::list<Job> jobs_;
};

/// Throws an InputError if the file lacks what the tally needs.
std::unique_ptr<tally::TrackFile> open_tracks_for(const tally::TallySettings& tally);

}  // namespace curlew::studies
