#pragma once

#include <span>

#include "tally/scoring/cells.hpp"
#include "tally/scoring/exact_sums.hpp"
#include "tally/scoring/history_sums.hpp"

namespace curlew::tally {

/// A history with more segments than this is scored in pieces. The limit is fixed, so that a history's last
/// digits do not depend on the batches.
inline constexpr std::int64_t most_segments_of_a_short_history = 1 << 16;

/// Whole histories, numbered from 0, or one piece of a long one. Neither histories nor segments may exceed
/// `fixed_point::most_terms`.
struct SegmentBatch {
  const Segment* segments;               ///< on the device
  std::span<const std::int64_t> starts;  ///< each history's first segment, then the end; on the host
};

/// Scratch that the scorers on a device share.
struct ScoringRoom {
  device::Buffer<LoggedScore> log, scores_of_long_tiles;
  device::Buffer<ChunkLabel> labels;
  device::Buffer<Chunk> ordered;
  device::Buffer<FindTiles::Tile> tiles;
  device::Buffer<ScoreLog::State> state;
  device::Buffer<int> first_chunks, links_of_long_tiles;
  device::Buffer<std::byte> for_scans;
  device::Buffer<std::int64_t> crossings;
  std::optional<double> affordable;

  /// How many scores to log at a time: enough to load a GPU, or to fit a CPU's cache.
  double log_size(const device::Device& device);
};

/// One quantity's sums over histories, and the sums of their squares.
class Scorer {
 public:
  /// The cells and the room must outlive it.
  Scorer(const Cells& cells, const ScoreRule& rule, const TallySettings& settings, bool is_double,
         ScoringRoom& room, device::Device& device);

  void add(const SegmentBatch& histories);
  void add_to_long_history(const SegmentBatch& piece) { add_to(long_history_, piece); }
  /// Finishes a long history, or drops it if it is not whole.
  void end_long_history(bool is_whole);

  std::int64_t crossings() const { return crossings_; }

  /// Indexed [bin][cell], on the root. Without errors there are no squares, and each bin's total is 0.
  struct Totals {
    std::vector<double> sums, squares;
  };
  /// Collective.
  Totals totals(const parallel::Communicator& ranks);
  /// Call this only between histories.
  void serialize(const checkpoint::State& state);

 private:
  void add_to(ExactSums& sums, const SegmentBatch& batch);
  /// Returns false, and has added only the lone scores, if the log overflows.
  bool add_with_squares(const SegmentBatch& histories, const LoneScores& lone);
  ScoreLog make_log(const SegmentBatch& histories, int run);
  void sum_histories(const ScoreLog& log, const ScoreLog::State& state);
  CrossingCounts start_counting();
  std::int64_t counted() const;

  const Cells* cells_;
  ScoreRule rule_;
  bool is_double_, has_errors_;
  ScoringRoom* room_;
  device::Device* device_;
  std::int64_t places_;
  ExactSums sums_, squares_, long_history_;
  std::int64_t crossings_ = 0;
  // Estimates from the last batch, which size the next. No result depends on them.
  double log_per_segment_ = 8, crossings_per_segment_ = 4;
};

}  // namespace curlew::tally
