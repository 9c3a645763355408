// A fit between two kernels: its hits, linearised about a track that does not scatter.
//
// A kick in material turns that track into another, whose five parameters at the start differ. In those
// parameters scattering is a random walk, and the Kalman filter's state needs no transport from hit to hit.
#pragma once

#include "fit/measurements.hpp"

namespace curlew::fit {

inline constexpr int most_hits_of_a_track = 32767;

/// How a hit is taken.
struct HitChoice {
  bool is_negative;  ///< the side of the wire
  bool is_outlier;
};

template <class T>
struct alignas(16) HitModel {
  T measured, weight;  ///< the drift distance, which is 0 only for a plane; and 1 over its variance
  T distance;          ///< the track's signed distance from the wire, or from the measured coordinate
  Five<T> slopes;
  T path;            ///< from the start
  T outlier_cost;    ///< what leaving it out adds to the score
  std::int16_t hit;  ///< its place among the track's hits as they were given
  HitChoice choice;
  HitChoice kept;   ///< in the best minimum so far
  HitChoice early;  ///< by a search that could not remember it to the end

  CURLEW_HOST_DEVICE T target() const { return choice.is_negative ? -measured : measured; }
};

/// What the filter keeps of one hit.
template <class T>
struct alignas(16) FilterStep {
  double weight;     ///< 1 over the innovation's variance
  double precision;  ///< 1 over the variance of the unbiased residual
  Five<T> gain, slopes, influence;
  T innovation;
};

/// One fit's part of an array in which the fits of a warp take turns. The warp then reads whole pages of
/// memory, which is several times as fast as reading a sector here and there.
template <class Item>
struct Interleaved {
  Item* first;
  int lanes;

  CURLEW_HOST_DEVICE Item& operator[](int hit) const { return first[hit * lanes]; }
};

/// The hits lie in two legs, each in order away from the start: first those behind it, then those ahead.
template <class T>
struct TrackModel {
  Interleaved<HitModel<T>> hits;
  Interleaved<FitMatrix> noise;  ///< what the material adds on the way out to each hit
  Interleaved<FilterStep<T>> steps;
  int count, behind;

  CURLEW_HOST_DEVICE bool starts_a_leg(int hit) const { return hit == 0 || hit == behind; }

  /// The hit that the particle makes as its `turn`-th.
  CURLEW_HOST_DEVICE int in_flight(int turn) const { return turn < behind ? behind - 1 - turn : turn; }

  /// The noise between that hit and the one before. For the first, it is that from the start.
  CURLEW_HOST_DEVICE FitMatrix noise_before(int turn) const {
    if (turn > 0 && turn < behind) return noise[behind - turn];
    FitMatrix sum = turn >= behind ? noise[turn] : FitMatrix{};
    const int more = turn == 0 ? behind : turn == behind ? 1 : 0;
    for (int hit = 0; hit < more; ++hit) sum.add(1, noise[hit]);
    return sum;
  }
};

/// What the minima beside the best one add to the parameters and to their covariance.
struct OtherMinima {
  FitVector shift;
  FitMatrix spread;
};

/// What the last search for sides and outliers has found.
struct LastSearch {
  double chi2, curvature;
  std::int32_t outliers;
  OtherMinima others;
};

struct FitProgress {
  FitVector base, step;  ///< the hits are linearised about their sum
  double base_chi2;      ///< infinite until a track has reached all hits
  double promised;       ///< the fall in chi2 that the step should give
  double chi2;           ///< of the last linearisation; NaN if it did not reach a hit
  float depth;           ///< in radiation lengths, over all hits
  float last_momentum;   ///< at the last hit, over that at the start
  std::int32_t behind;
  std::int32_t solutions;  ///< the iterations that have taken a step
};

/// The fits of a batch, on the device. One item is one track under one mass hypothesis.
template <class T>
struct FitBatch {
  const Guess* guesses;
  const Hit* hits;
  int mass_count;
  int lanes;                        ///< how many fits are interleaved in the next three
  const std::int64_t* first_slots;  ///< of each such group
  HitModel<T>* models;
  FitMatrix* noise;  ///< null, as the next two are, unless the Kalman filter runs
  FilterStep<T>* steps;
  LastSearch* searches;
  HitResult* hit_results;  ///< [track][hypothesis][hit]
  FitProgress* progress;
  FitResult* results;

  CURLEW_HOST_DEVICE const Guess& guess(int item) const { return guesses[item / mass_count]; }
  CURLEW_HOST_DEVICE HitResult* hit_results_of(int item) const {
    return hit_results + guess(item).first_hit * mass_count +
           std::int64_t{item % mass_count} * guess(item).hit_count;
  }
  CURLEW_HOST_DEVICE TrackModel<T> track(int item) const {
    const std::int64_t own = first_slots[item / lanes] + item % lanes, of_filter = noise != nullptr ? own : 0;
    return {{models + own, lanes},
            {noise + of_filter, lanes},
            {steps + of_filter, lanes},
            guess(item).hit_count,
            progress[item].behind};
  }
};

}  // namespace curlew::fit
