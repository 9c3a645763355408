// The short cut for errors. Along a long flight, most cells see nothing else of the history. There the
// segment's score is the history's, and goes with its square straight to the sums.
#pragma once

#include "tally/scoring/fixed_point.hpp"
#include "tally/segment.hpp"

namespace curlew::tally {

/// Which of 64 equal parts of a segment come near another segment of its history.
class SharedParts {
 public:
  /// With more segments than this, comparing them costs more than it saves.
  static constexpr int most_neighbours = 24;

  /// All parts.
  SharedParts() = default;

  /// No two points of a cell are further apart than `diameter`. The segments hold whole histories.
  CURLEW_HOST_DEVICE SharedParts(const Segment* segments, int count, int index, double diameter) {
    const Segment& own = segments[index];
    int first = index, end = index + 1;
    while (first > 0 && end - first <= most_neighbours && segments[first - 1].history == own.history) --first;
    while (end < count && end - first <= most_neighbours && segments[end].history == own.history) ++end;
    if (end - first > most_neighbours) return;
    bits_ = 0;
    for (int other = first; other < end; ++other) {
      if (other != index) add(near(own, segments[other], diameter));
    }
  }

  /// Whether a crossing may share its cell. All its points are then near the other segment.
  CURLEW_HOST_DEVICE bool hold(const Stretch& crossing) const {
    return (bits_ >> part_at(crossing.from) & bits_ >> part_at(crossing.to) & 1) != 0;
  }

 private:
  CURLEW_HOST_DEVICE static int part_at(double share) {
    return std::clamp(static_cast<int>(64 * share), 0, 63);
  }

  CURLEW_HOST_DEVICE void add(const Stretch& stretch) {
    if (stretch.from > stretch.to) return;
    bits_ |= ~std::uint64_t{0} << part_at(stretch.from) & ~std::uint64_t{0} >> (63 - part_at(stretch.to));
  }

  /// The stretch of `own` within a cylinder that holds all points near `other`.
  CURLEW_HOST_DEVICE static Stretch near(const Segment& own, const Segment& other, double diameter) {
    const double length = norm(other.end - other.start);
    if (length == 0) return {1, 0};
    const Point axis = 1 / length * (other.end - other.start), offset = own.start - other.start,
                run = own.end - own.start;
    const double reach = 1.001 * diameter + 1e-7 * (norm(offset) + norm(run));  // with room for rounding
    const double along = dot(offset, axis), rise = dot(run, axis);
    const Point beside = offset - along * axis, drift = run - rise * axis;
    Stretch stretch{0, 1};
    if (const double square = dot(drift, drift); square > 1e-18 * dot(run, run)) {
      const double nearest = -dot(beside, drift) / square;
      const Point gap = beside + nearest * drift;
      if (dot(gap, gap) > reach * reach) return {1, 0};
      const double half = std::sqrt((reach * reach - dot(gap, gap)) / square);
      stretch = {std::max(0.0, nearest - half), std::min(1.0, nearest + half)};
    } else if (norm(beside) > reach) {
      return {1, 0};
    }
    const double low = (-reach - along) / rise, high = (length + reach - along) / rise;
    return {std::max(stretch.from, std::min(low, high)), std::min(stretch.to, std::max(low, high))};
  }

  std::uint64_t bits_ = ~std::uint64_t{0};
};

/// Where lone scores go. One whose layers have not been allocated yet takes the long way.
struct LoneScores {
  SumsView sums, squares;
  fixed_point::LayerSet sum_layers, square_layers;
  int first_new;  ///< An earlier try has added those of the segments before this one.

  /// Takes a score as its layer's integer and the one `stride` below. Returns false if it cannot.
  template <bool is_double>
  CURLEW_HOST_DEVICE bool take(int segment, std::int32_t place, int layer, std::int64_t own,
                               std::int64_t below) const {
    using namespace fixed_point;
    const double fraction = is_double ? static_cast<double>(below) * (1 / stride_factor) : 0;
    const double score = (fraction + static_cast<double>(own)) * unit_of(layer);
    Parts square(score * score, is_double);
    if (!sum_layers.has(layer) || !square_layers.has(square.layer())) return false;
    if (segment < first_new) return true;

    square.split(score * score, [&](int part, std::int64_t integer) {
      kernels::atomic_add(squares.layers[part].sums[place], integer);
    });
    kernels::atomic_add(sums.layers[layer].sums[place], own);
    if (below != 0) kernels::atomic_add(sums.layers[layer - stride].sums[place], below);
    return true;
  }
};

}  // namespace curlew::tally
