// The first half of scoring with errors: one walk logs every score, and the log is then indexed by history.
//
// Nobody knows beforehand how many cells a segment will cross, so threads take the log's room in chunks.
#pragma once

#include "tally/scoring/lone_scores.hpp"
#include "tally/scoring/scoring.hpp"

namespace curlew::tally {

struct alignas(16) LoggedScore {
  std::int64_t integer;
  std::int32_t place;
  std::uint32_t history : 24, layer : 8;
};

/// A chunk holds scores of one history.
struct alignas(16) Chunk {
  std::int32_t number, count, history;
};

/// What puts a chunk in order: the segment at which its writer began the history, and its place from there.
struct alignas(16) ChunkLabel {
  std::int32_t segment, ordinal, count, history;
};

struct ScoreLog {
  /// What the host asks after a walk.
  struct State {
    int chunks;         ///< over `capacity` if the log has overflowed, and is then of no use
    int has_long_tile;  ///< whether a tile does not fit a team's scratch
  };

  LoggedScore* scores;
  ChunkLabel* labels;
  State* state;
  int capacity;    ///< in chunks; a multiple of 2^`weave`
  int chunk_bits;  ///< a chunk has room for 2 to this power
  int weave;       ///< 2^`weave` chunks are interleaved, so that a warp's lanes write whole sectors of memory

  CURLEW_HOST_DEVICE LoggedScore& at(int chunk, int index) const {
    return scores[((((chunk >> weave) << chunk_bits) + index) << weave) + (chunk & ((1 << weave) - 1))];
  }
  CURLEW_HOST_DEVICE int chunks() const { return state->chunks <= capacity ? state->chunks : 0; }
};

/// Writes one history's scores from a run of segments.
class LogWriter {
 public:
  /// Consecutive scores in one place, which add exactly and need only one entry.
  struct Held {
    std::int32_t place = 0;
    int layer = 0;
    std::int64_t own = 0, below = 0;
  };

  CURLEW_HOST_DEVICE LogWriter(const ScoreLog& log, std::int32_t segment, std::int32_t history)
      : log_(log), label_{segment, 0, 0, history} {}

  /// A score, rounded to its layer and the one `stride` below.
  CURLEW_HOST_DEVICE static Held rounded(std::int32_t place, fixed_point::Parts& parts, double value) {
    Held score{place, parts.layer()};
    parts.split(value, [&](int layer, std::int64_t integer) {
      (layer == score.layer ? score.own : score.below) = integer;
    });
    return score;
  }

  CURLEW_HOST_DEVICE void add(Held& held, const Held& score) {
    if (held.place == score.place && held.layer == score.layer) {
      held = {held.place, held.layer, held.own + score.own, held.below + score.below};
    } else {
      flush(held);
      held = score;
    }
  }

  CURLEW_HOST_DEVICE void flush(const Held& held) {
    if (held.own != 0) write(held.place, held.layer, held.own);
    if (held.below != 0) write(held.place, held.layer - fixed_point::stride, held.below);
  }

  /// Returns the number of chunks that it has written.
  CURLEW_HOST_DEVICE int finish() {
    if (label_.count > 0) close_chunk();
    return label_.ordinal;
  }

 private:
  CURLEW_HOST_DEVICE void write(std::int32_t place, int layer, std::int64_t integer) {
    if (label_.count == 0 && chunk_ < log_.capacity) chunk_ = kernels::take_a_number(log_.state->chunks);
    if (chunk_ >= log_.capacity) return;
    log_.at(chunk_, label_.count) = {integer, place, static_cast<std::uint32_t>(label_.history),
                                     static_cast<std::uint32_t>(layer)};
    if (++label_.count == 1 << log_.chunk_bits) close_chunk();
  }

  CURLEW_HOST_DEVICE void close_chunk() {
    log_.labels[chunk_] = label_;
    ++label_.ordinal;
    label_.count = 0;
  }

  const ScoreLog& log_;
  ChunkLabel label_;
  int chunk_ = 0;
};

/// One item is a run of segments. The sums do not depend on the run's length.
template <class Cells, bool is_double>
struct LogSegments {
  static constexpr int threads_per_block = 64, resident_blocks = Cells::is_a_grid && !is_double ? 12 : 8;

  Cells cells;
  ScoreRule rule;
  const Segment* segments;
  int count, run;
  ScoreLog log;
  int* chunk_counts;  ///< for each segment, and 0 to begin with
  int* layer_flags;
  CrossingCounts crossings;
  LoneScores lone;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const int end = std::min(count, static_cast<int>(item + 1) * run);
    int crossed = 0;
    for (int index = static_cast<int>(item) * run; index < end;) {
      const int first = index;
      const std::int32_t history = segments[first].history;
      LogWriter writer(log, first, history);
      LogWriter::Held cell, whole;
      for (; index < end && segments[index].history == history; ++index) {
        crossed += score(index, writer, cell, whole);
      }
      writer.flush(cell);
      writer.flush(whole);
      chunk_counts[first] = writer.finish();
    }
    crossings.add(item, crossed);
  }

 private:
  /// Returns the number of crossings.
  CURLEW_HOST_DEVICE int score(int index, LogWriter& writer, LogWriter::Held& cell,
                               LogWriter::Held& whole) const {
    const Segment segment = segments[index];
    const ScoreRule::Score own = rule(segment);
    if (own.part.is_empty()) return 0;
    fixed_point::Parts parts(own.bound, is_double);
    kernels::raise_flag(layer_flags[parts.layer()]);
    SharedParts shared;
    if constexpr (Cells::is_a_grid) {
      if (norm(segment.end - segment.start) > 4 * cells.diameter) {
        shared = {segments, count, index, cells.diameter};
      }
    }
    const auto add = [&](std::int32_t place, double value, const Stretch& crossing) {
      const LogWriter::Held score = LogWriter::rounded(place, parts, value);
      const bool is_lone = Cells::is_a_grid && !shared.hold(crossing);
      if (!is_lone || !lone.take<is_double>(index, place, score.layer, score.own, score.below)) {
        writer.add(cell, score);
      }
    };
    return walk_and_score(cells, rule, segment, own, add, [&](std::int32_t place, double value) {
      writer.add(whole, LogWriter::rounded(place, parts, value));
    });
  }
};

/// Lists the chunks by history. One item is one chunk of the log's capacity.
struct OrderChunks {
  ScoreLog log;
  const int* first_chunks;  ///< the prefix sums of the segments' counts
  Chunk* ordered;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    if (item >= log.chunks()) return;
    const ChunkLabel label = log.labels[item];
    ordered[first_chunks[label.segment] + label.ordinal] = {static_cast<std::int32_t>(item), label.count,
                                                            label.history};
  }
};

/// Cuts the ordered chunks into tiles of whole histories. Tile t has those that start in the t-th stretch of
/// `usual_size` scores, so it may be empty. One item is one tile.
struct FindTiles {
  static constexpr int usual_size = 1024, largest_in_scratch = 2048;

  struct Tile {
    int first, end;  ///< chunks
  };

  ScoreLog log;
  const Chunk* ordered;
  Tile* tiles;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const int stretch = usual_size >> log.chunk_bits, from = static_cast<int>(item) * stretch;
    const Tile tile = tiles[item] = {next_history(from), next_history(from + stretch)};
    if (tile.end - tile.first > largest_in_scratch >> log.chunk_bits) {
      kernels::raise_flag(log.state->has_long_tile);
    }
  }

 private:
  /// The first chunk, from this one on, at which a history starts.
  CURLEW_HOST_DEVICE int next_history(int from) const {
    int high = log.chunks();
    if (from == 0 || from >= high) return std::min(from, high);
    const std::int32_t before = ordered[from - 1].history;
    for (int low = from - 1, leap = 8; high - low > 1; leap = std::min(2 * leap, high)) {
      const int middle = std::min(low + leap, (low + high) / 2);
      (ordered[middle].history == before ? low : high) = middle;
    }
    return high;
  }
};

}  // namespace curlew::tally
