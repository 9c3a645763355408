#pragma once

#include "tally/scoring/scorer.hpp"

namespace curlew::tally {

/// A quantity per history, for each of the Cells' rows.
struct Estimate {
  std::vector<double> values, relative_errors;
  double whole_relative_error;  ///< of the mean over all cells, by volume
};

struct HistoryCount {
  std::int64_t run, found;
};

struct TallyResult {
  std::int64_t histories, crossings;
  Estimate flux;
  std::optional<Estimate> response;
  std::vector<Estimate> spectrum;  ///< by bin
};

/// Flux on one set of cells, with its spectrum and response. Each rank scores its own histories.
class Tally : Immovable {
 public:
  /// Collective. The settings and the room must outlive it.
  Tally(const TallySettings& settings, bool is_double, ScoringRoom& room, device::Device& device,
        const parallel::Communicator& ranks, Log& log);

  const TallySettings& settings() const { return settings_; }
  const Cells& cells() const { return cells_; }

  void add(const SegmentBatch& histories) {
    for_each_scorer([&](Scorer& scorer) { scorer.add(histories); });
  }
  void add_to_long_history(const SegmentBatch& piece) {
    for_each_scorer([&](Scorer& scorer) { scorer.add_to_long_history(piece); });
  }
  void end_long_history(bool is_whole) {
    for_each_scorer([&](Scorer& scorer) { scorer.end_long_history(is_whole); });
  }
  /// Call this only between histories.
  void serialize(const checkpoint::State& state);

  /// The time that this rank has spent scoring, with the device synchronised.
  double kernel_seconds() const { return kernel_seconds_; }
  /// Collective. The result is valid on the root.
  TallyResult result(const HistoryCount& histories, const parallel::Communicator& ranks);

 private:
  void for_each_scorer(const std::function<void(Scorer&)>& work);
  std::vector<Estimate> estimates(Scorer& scorer, const HistoryCount& histories,
                                  const parallel::Communicator& ranks) const;

  const TallySettings& settings_;
  device::Device& device_;
  Cells cells_;
  device::DeviceTables tables_{device_};
  std::optional<Scorer> flux_, response_, spectrum_;
  double kernel_seconds_ = 0;
};

}  // namespace curlew::tally
