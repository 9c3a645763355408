// The track-length estimator: a segment scores its weight times its length in each cell.
#pragma once

#include "tally/scoring/fixed_point.hpp"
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

/// Counts cell crossings in many counters, so that threads seldom wait for one.
struct CrossingCounts {
  static constexpr int size = 1024;

  std::int64_t* counts;

  CURLEW_HOST_DEVICE void add(std::int64_t item, int crossings) const {
    if (crossings > 0) kernels::atomic_add(counts[item % size], crossings);
  }
};

/// One segment's way through the cells. It calls `add(place, value, crossing)` for each cell, where
/// `crossing` is right unless the cells have gaps, and `add_whole(place, value)` for the total. Returns the
/// number of crossings.
CURLEW_HOST_DEVICE int walk_and_score(const auto& cells, const ScoreRule& rule, const Segment& segment,
                                      const ScoreRule::Score& score, const auto& add, const auto& add_whole) {
  int crossings = 0;
  double inside = 0;
  const auto cross = [&](std::int32_t cell, double share) {
    add(score.first_place + cell, share * score.whole,
        Stretch{score.part.from + inside, score.part.from + inside + share});
    ++crossings;
    inside += share;
  };
  cells.walk(segment, score.part, cross);
  if (crossings > 0) add_whole(score.first_place + rule.cells, inside * score.whole);
  return crossings;
}

/// Adds scores straight to an array of sums. One item is one segment.
template <class Cells>
struct ScoreSegments {
  // A GPU block lasts as long as its longest segment, so blocks are small.
  static constexpr int threads_per_block = 64, resident_blocks = 8;

  Cells cells;
  ScoreRule rule;
  const Segment* segments;
  SumsView sums;
  CrossingCounts crossings;
  bool scores_the_whole;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const Segment segment = segments[item];
    const ScoreRule::Score score = rule(segment);
    if (score.part.is_empty()) return;
    fixed_point::Parts parts(score.bound, sums.is_double);
    std::int64_t* const own = sums.layers[parts.layer()].sums;
    std::int64_t* const below = sums.layers[parts.layer() - fixed_point::stride].sums;
    const auto add = [&](std::int32_t place, double value, const Stretch& /*crossing*/) {
      parts.split(value, [&](int layer, std::int64_t integer) {
        kernels::atomic_add((layer == parts.layer() ? own : below)[place], integer);
      });
    };
    crossings.add(item,
                  walk_and_score(cells, rule, segment, score, add, [&](std::int32_t place, double value) {
                    if (scores_the_whole) add(place, value, {});
                  }));
  }
};

}  // namespace curlew::tally
