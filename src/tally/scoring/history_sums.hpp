// The second half of scoring with errors: each history's score in each place, whose square gives the error.
#pragma once

#include "device/launch.hpp"
#include "tally/scoring/score_log.hpp"

namespace curlew::tally {

/// One history's score in one place. It does not depend on the order of its terms.
class HistorySum {
 public:
  CURLEW_HOST_DEVICE explicit HistorySum(const LoggedScore& first) : top_(first.layer) {
    sums_[0] = first.integer;
  }

  /// Calls `spill(layer, integer)` for what is too small to show in `value`.
  CURLEW_HOST_DEVICE void add(int layer, std::int64_t integer, const auto& spill) {
    for (; top_ < layer; ++top_) {
      spill(top_ - (depth - 1), sums_[depth - 1]);
      CURLEW_UNROLL
      for (int i = depth - 1; i > 0; --i) sums_[i] = sums_[i - 1];
      sums_[0] = 0;
    }
    if (top_ - layer >= depth) spill(layer, integer);
    CURLEW_UNROLL
    for (int i = 0; i < depth; ++i) sums_[i] += top_ - layer == i ? integer : 0;
  }

  CURLEW_HOST_DEVICE void for_each_layer(const auto& visit) const {
    CURLEW_UNROLL
    for (int i = 0; i < depth; ++i) visit(top_ - i, sums_[i]);
  }

  CURLEW_HOST_DEVICE double value() const {
    double sum = 0;
    CURLEW_UNROLL
    for (int i = depth - 1; i >= 0; --i) {
      sum = sum / (1 << fixed_point::layer_bits) + static_cast<double>(sums_[i]);
    }
    return sum * fixed_point::unit_of(top_);
  }

 private:
  static constexpr int depth = 6;

  int top_;
  std::int64_t sums_[depth] = {};
};

/// Finds each history's scores in one place by a chained hash table, and adds their sum and its square. One
/// item is one tile.
struct SumHistories {
  static constexpr int items_per_thread = 1;

  struct Scratch {
    LoggedScore scores[FindTiles::largest_in_scratch];
    int heads[FindTiles::largest_in_scratch], nexts[FindTiles::largest_in_scratch];
  };

  struct Table {
    LoggedScore* scores;
    int *heads, *nexts;
  };

  ScoreLog log;
  const Chunk* ordered;
  const FindTiles::Tile* tiles;
  Table of_long_tiles;  ///< as long as the log
  SumsView sums, squares;
  bool adds_sums;
  /// A square in another layer only raises that layer's flag, and is left to a second launch.
  fixed_point::LayerSet square_layers;
  int* square_flags;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, const device::Team& team, Scratch& scratch) const {
    const FindTiles::Tile tile = tiles[item];
    const int first = tile.first << log.chunk_bits, size = (tile.end - tile.first) << log.chunk_bits;
    // Two calls, so that the compiler knows which memory each one uses.
    if (size <= FindTiles::largest_in_scratch) {
      sum_tile(ordered + tile.first, size, {scratch.scores, scratch.heads, scratch.nexts}, team);
    } else {
      sum_tile(ordered + tile.first, size,
               {of_long_tiles.scores + first, of_long_tiles.heads + first, of_long_tiles.nexts + first},
               team);
    }
  }

 private:
  static constexpr int none = -1, vacant = -2;

  CURLEW_HOST_DEVICE static int bucket_of(const LoggedScore& score, int size) {
    std::uint32_t hash =
        (static_cast<std::uint32_t>(score.place) + score.history * 0x85ebca6bU) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0xc2b2ae35U;
    return static_cast<int>(std::uint64_t{hash} * size >> 32);
  }

  CURLEW_HOST_DEVICE void sum_tile(const Chunk* chunks, int size, const Table& table,
                                   const device::Team& team) const {
    team.for_each(size, [&](int i) { table.heads[i] = none; });
    team.for_each(size, [&](int i) {
      const Chunk chunk = chunks[i >> log.chunk_bits];
      const int index = i & ((1 << log.chunk_bits) - 1);
      table.nexts[i] = vacant;
      if (index >= chunk.count) return;
      const LoggedScore score = table.scores[i] = log.at(chunk.number, index);
      table.nexts[i] = kernels::atomic_exchange(table.heads[bucket_of(score, size)], i);
    });
    // Neighbouring lanes have neighbouring cells of a track, whose atomic additions often share a sector.
    team.for_each(size, [&](int i) {
      if (table.nexts[i] != vacant) sum_if_first(table, i, size);
    });
  }

  /// Of a history's scores in one place, the first in the chain sums them all.
  CURLEW_HOST_DEVICE void sum_if_first(const Table& table, int own, int size) const {
    const LoggedScore score = table.scores[own];
    const auto is_alike = [&](const LoggedScore& other) {
      return other.place == score.place && other.history == score.history;
    };
    for (int i = table.heads[bucket_of(score, size)]; i != own; i = table.nexts[i]) {
      if (is_alike(table.scores[i])) return;
    }
    const auto add = [&](int layer, std::int64_t integer) {
      if (integer != 0 && adds_sums) kernels::atomic_add(sums.layers[layer].sums[score.place], integer);
    };
    HistorySum sum(score);
    for (int i = table.nexts[own]; i != none; i = table.nexts[i]) {
      if (const LoggedScore other = table.scores[i]; is_alike(other)) {
        sum.add(other.layer, other.integer, add);
      }
    }
    sum.for_each_layer(add);
    const double value = sum.value();
    if (value == 0) return;
    const int layer = fixed_point::layer_for(value * value);
    square_layers.has(layer) ? squares.add(score.place, value * value)
                             : kernels::raise_flag(square_flags[layer]);
  }
};

/// Adds the sums and squares of one history that has its own dense array. One item is one place.
struct SquareOneHistory {
  SumsView history, sums, squares;
  int *sum_flags, *square_flags;  ///< if not null, it only flags the layers that it will need
  bool has_squares;

  CURLEW_HOST_DEVICE void operator()(std::int64_t place) const {
    const double sum = history[place];
    if (sum == 0) return;
    sum_flags != nullptr ? fixed_point::flag_layer(sum_flags, sum) : sums.add(place, sum);
    if (!has_squares) return;
    square_flags != nullptr ? fixed_point::flag_layer(square_flags, sum * sum)
                            : squares.add(place, sum * sum);
  }
};

}  // namespace curlew::tally
