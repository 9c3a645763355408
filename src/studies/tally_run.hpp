#pragma once

#include <list>

#include "tally/flight_scorer.hpp"
#include "tally/track_stream.hpp"

#include "tally/tally_report.hpp"

namespace curlew {

/// A case's tallies, from their cells to their files. All ranks must make each call.
class TallyRun {
 public:
  /// Loads the cells and opens the files, so that bad input shows before any work is done.
  TallyRun(const std::vector<TallySettings>& settings, bool is_double, Device& device,
           const Communicator& ranks, Log& log);

  bool scores(const std::string& particles) const;
  /// Scores one round of the named particles, which went from `starts` to `ends`.
  void score(const std::string& particles, const std::vector<Swimmer>& starts, const ParticleBatch& ends,
             SwimEngine& engine);
  /// Reads each file once, for all of its tallies. Returns false as soon as `goes_on` does.
  bool score_files(const std::function<bool()>& goes_on);

  /// The number of histories read from track files.
  std::int64_t histories_read() const;
  void keep(const State& state);

  /// Sums over the ranks, and reports on each tally. Only the root's list is valid.
  std::vector<TallyReport> conclude();
  void write(const std::filesystem::path& folder) const;

 private:
  struct Job {
    Job(const TallySettings& settings, bool is_double, ScoringRoom& room, Device& device,
        const Communicator& ranks, Log& log)
        : tally(settings, is_double, room, device, ranks, log) {}

    Tally tally;
    std::unique_ptr<TrackFile> file;
    StreamPlace scored;
    TallyResult result{};
  };

  bool score_file(const std::vector<Job*>& jobs, const std::function<bool()>& goes_on);
  std::int64_t histories_of(const Job& job) const;

  Device& device_;
  const Communicator& ranks_;
  Log& log_;
  ScoringRoom room_;
  FlightScorer flights_;
  std::list<Job> jobs_;
};

/// Throws an InputError if the file lacks what the tally needs.
std::unique_ptr<TrackFile> open_tracks_for(const TallySettings& tally);

}  // namespace curlew
