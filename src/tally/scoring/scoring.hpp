// The track-length estimator: a segment scores its weight times its length in each cell.
#pragma once

#include "tally/scoring/history_table.hpp"
#include "tally/segment.hpp"

namespace curlew::tally {

/// A response function of energy, interpolated in a table, and constant beyond its ends.
struct ResponseView {
  const double *energies, *values;
  int count;  ///< 0 for none
  bool is_logarithmic;

  CURLEW_HOST_DEVICE double operator()(double energy) const {
    if (energy <= energies[0]) return values[0];
    if (energy >= energies[count - 1]) return values[count - 1];
    const int i = interval_of(energy, energies, count - 1);
    if (!is_logarithmic) {
      return values[i] +
             (values[i + 1] - values[i]) * (energy - energies[i]) / (energies[i + 1] - energies[i]);
    }
    return values[i] * std::pow(values[i + 1] / values[i],
                                std::log(energy / energies[i]) / std::log(energies[i + 1] / energies[i]));
  }

  /// The bin that holds `energy`. A bin includes its upper edge, as in MCNP.
  CURLEW_HOST_DEVICE static int interval_of(double energy, const double* edges, int intervals) {
    int low = 0;
    for (int high = intervals; high - low > 1;) {
      const int middle = (low + high) / 2;
      (energy <= edges[middle] ? high : low) = middle;
    }
    return low;
  }
};

/// A segment's score and energy bin. The sums are indexed [bin][cell], and each bin has an extra cell for the
/// total over the mesh.
struct ScoreRule {
  Bounds bounds;
  std::uint64_t types;  ///< a bit for each particle type that is scored
  const double* energy_edges;
  int bins;  ///< 0 if all energies count
  ResponseView response;
  std::int32_t cells;

  struct Score {
    Stretch part;  ///< empty if it scores nothing
    double whole;  ///< the weight times the length
    double bound;  ///< bounds the part's score, and so selects its fixed-point layer
    std::int32_t first_place;
  };

  CURLEW_HOST_DEVICE Score operator()(const Segment& segment) const {
    if ((types >> segment.type & 1) == 0) return {};
    if (bins > 0 && (segment.energy < energy_edges[0] || segment.energy > energy_edges[bins])) return {};
    const double weight = response.count > 0 ? segment.weight * response(segment.energy) : segment.weight;
    const double length = norm(segment.end - segment.start);
    if (weight == 0 || length == 0) return {};
    const Stretch part = part_in(bounds, segment);
    // Without a floor, a segment that clips a corner would allocate a layer that nothing else needs.
    const double least = std::min(1e-6 * length, bounds.max.x - bounds.min.x);
    return {part, weight * length, weight * std::max((part.to - part.from) * length, least),
            ResponseView::interval_of(segment.energy, energy_edges, bins) * (cells + 1)};
  }
};

/// Flags the fixed-point layers that the scores will need. One item is one segment.
struct FlagLayers {
  ScoreRule rule;
  const Segment* segments;
  int* flags;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const ScoreRule::Score score = rule(segments[item]);
    if (!score.part.is_empty()) fixed_point::flag_layer(flags, score.bound);
  }
};

/// A target that adds scores to the sums over all histories.
struct ToSums {
  SumsView sums;
  std::int64_t* crossings;
  std::int32_t counters;  ///< the length of `crossings`; histories share them round-robin

  class Sink {
   public:
    CURLEW_HOST_DEVICE Sink(const ToSums& to, std::int32_t history, int layer)
        : own_(to.sums.layers[layer].sums),
          below_(to.sums.layers[layer - fixed_point::stride].sums),
          crossings_(to.crossings + history % to.counters),
          layer_(layer) {}
    CURLEW_HOST_DEVICE void add(std::int32_t place, int layer, std::int64_t integer) const {
      kernels::atomic_add((layer == layer_ ? own_ : below_)[place], integer);
    }
    CURLEW_HOST_DEVICE void count(int more) const { kernels::atomic_add(*crossings_, more); }

   private:
    std::int64_t *own_, *below_, *crossings_;
    int layer_;
  };
};

/// A target that keeps each history's scores apart.
struct ToHistories {
  HistoryTable table;

  class Sink {
   public:
    CURLEW_HOST_DEVICE Sink(const ToHistories& to, std::int32_t history, int /*layer*/)
        : table_(to.table), history_(history) {}
    CURLEW_HOST_DEVICE void add(std::int32_t place, int layer, std::int64_t integer) const {
      table_.add(history_, place, layer, integer);
    }
    CURLEW_HOST_DEVICE void count(int /*crossings*/) const {}

   private:
    HistoryTable table_;
    std::int32_t history_;
  };
};

template <class Cells, class Target>
struct ScoreSegments {
  // A GPU block lasts as long as its longest segment, so blocks are small.
  static constexpr int threads_per_block = 64, resident_blocks = 0;

  Cells cells;
  ScoreRule rule;
  const Segment* segments;
  Target target;
  bool is_double;
  bool scores_the_whole;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const Segment segment = segments[item];
    const ScoreRule::Score score = rule(segment);
    if (score.part.is_empty()) return;
    fixed_point::Parts parts(score.bound, is_double);
    const typename Target::Sink sink(target, segment.history, parts.layer());
    int crossings = 0;
    double inside = 0;
    const auto add = [&](std::int32_t cell, double share) {
      parts.split(share * score.whole, [&](int layer, std::int64_t integer) {
        sink.add(score.first_place + cell, layer, integer);
      });
    };
    const auto cross = [&](std::int32_t cell, double share) {
      add(cell, share);
      ++crossings;
      inside += share;
    };
    cells.walk(segment, score.part, cross);
    if (crossings == 0) return;
    if (scores_the_whole) add(rule.cells, inside);
    sink.count(crossings);
  }
};

}  // namespace curlew::tally
