// Beam searches for the sides of the wires, and for outliers: Kalman filters that take each hit in every way,
// and keep the best candidates. They start from a loose fit to the wires themselves.
#pragma once

#include <algorithm>
#include <span>

#include "fit/track_model.hpp"

namespace curlew::fit {

/// The choices for the last 64 hits that a search has passed, with the latest in the lowest bit.
struct ChoiceBits {
  static constexpr int size = 64;

  std::uint64_t negative, outlier;

  CURLEW_HOST_DEVICE ChoiceBits then(HitChoice next) const {
    return {negative << 1 | (next.is_negative ? 1 : 0), outlier << 1 | (next.is_outlier ? 1 : 0)};
  }
  CURLEW_HOST_DEVICE HitChoice before(int hits) const {
    return {(negative >> hits & 1) != 0, (outlier >> hits & 1) != 0};
  }

  /// Whether it differs from each of the others in more than one hit.
  CURLEW_HOST_DEVICE bool is_far_from(std::span<const ChoiceBits> others) const {
    bool is_far = true;
    for (const ChoiceBits& other : others) {
      const std::uint64_t differences = (negative ^ other.negative) | (outlier ^ other.outlier);
      is_far = is_far && (differences & (differences - 1)) != 0;
    }
    return is_far;
  }

  template <class T>
  CURLEW_HOST_DEVICE void apply_to(const TrackModel<T>& track) const {
    for (int back = 0; back < track.count; ++back) {
      HitModel<T>& hit = track.hits[track.in_flight(track.count - 1 - back)];
      hit.choice = back < size ? before(back) : hit.early;
    }
  }

  /// Before a search takes the hit of this turn, the best candidate settles the one that it would forget.
  template <class T>
  CURLEW_HOST_DEVICE void settle_the_oldest(const TrackModel<T>& track, int turn) const {
    if (turn >= size) track.hits[track.in_flight(turn - size)].early = before(size - 1);
  }
};

/// The best candidates, sorted by their `score`. One that is `hopeless` above the best is dropped.
template <class Candidate, int most, int hopeless>
struct Beam {
  using Score = decltype(Candidate::score);

  Candidate best[most];
  int count = 0;

  /// Makes room for a candidate. Returns null if it is too poor to keep.
  CURLEW_HOST_DEVICE Candidate* admit(Score score) {
    if (count > 0 && (score > best[0].score + hopeless || (count == most && score >= best[most - 1].score))) {
      return nullptr;
    }
    int place = count < most ? count++ : most - 1;
    for (; place > 0 && best[place - 1].score > score; --place) best[place] = best[place - 1];
    best[place].score = score;
    return &best[place];
  }
};

struct Prior {
  FitVector mean;
  FitMatrix spread;
};

/// Sides alone. All candidates then share one covariance, so that this is cheap.
template <class T, bool filters>
class SideSearch {
 public:
  struct alignas(16) Candidate {
    T score;
    Five<T> state;
    std::uint64_t negative;

    CURLEW_HOST_DEVICE ChoiceBits choices() const { return {negative, 0}; }
  };

  CURLEW_HOST_DEVICE SideSearch(const TrackModel<T>& track, Prior prior) : last_(track.count % 2) {
    *beams_[0].admit(0) = {0, prior.mean.times<T>(1), 0};
    for (int turn = 0; turn < track.count; ++turn) {
      const HitModel<T> model = track.hits[track.in_flight(turn)];
      if constexpr (filters) prior.spread.add(1, track.noise_before(turn));
      const FitVector lever = prior.spread * model.slopes;
      const double weight = 1 / (1 / model.weight + lever.dot(model.slopes));
      prior.spread.add_square(-weight, lever);
      beams_[turn % 2].best[0].choices().settle_the_oldest(track, turn);
      branch(beams_[turn % 2], model, static_cast<T>(weight), lever.times<T>(weight), beams_[1 - turn % 2]);
    }
  }

  CURLEW_HOST_DEVICE int count() const { return beams_[last_].count; }
  CURLEW_HOST_DEVICE const Candidate& operator[](int rank) const { return beams_[last_].best[rank]; }

 private:
  using Candidates = Beam<Candidate, 32, filters ? 20 : 30>;

  CURLEW_HOST_DEVICE static void branch(const Candidates& from, const HitModel<T>& hit, T weight,
                                        const Five<T>& gain, Candidates& to) {
    to.count = 0;
    for (int i = 0; i < from.count; ++i) {
      const Candidate old = from.best[i];
      const T predicted = hit.distance + old.state.dot(hit.slopes);
      for (int far = 0; far < (hit.measured > 0 ? 2 : 1); ++far) {
        const bool is_negative = (predicted < 0) == (far == 0);
        const T miss = (is_negative ? -hit.measured : hit.measured) - predicted;
        Candidate next{old.score + weight * miss * miss, old.state,
                       old.choices().then({is_negative, false}).negative};
        next.state.add(miss, gain);
        if (Candidate* const place = to.admit(next.score)) *place = next;
      }
    }
  }

  Candidates beams_[2];
  int last_;
};

/// Sides and outliers. A candidate that has skipped a hit knows less, so each has a covariance of its own.
template <class T>
class OutlierSearch {
 public:
  static constexpr int width = 32;

  struct Candidate {
    FitMatrix spread;
    FitVector state;
    double score;
    ChoiceBits bits;

    CURLEW_HOST_DEVICE ChoiceBits choices() const { return bits; }
  };
  /// It is too large for a GPU thread's stack.
  struct Room {
    Candidate beams[2][width];
  };

  CURLEW_HOST_DEVICE OutlierSearch(const TrackModel<T>& track, const Prior& prior, Room& room)
      : found_(room.beams[track.count % 2]) {
    room.beams[0][0] = {prior.spread, prior.mean, 0, {}};
    room.beams[0][0].spread.add(1, track.noise_before(0));
    for (int turn = 0; turn < track.count; ++turn) {
      const Candidate* const from = room.beams[turn % 2];
      const HitModel<T> model = track.hits[track.in_flight(turn)];
      from[0].bits.settle_the_oldest(track, turn);
      Branches branches;
      for (int parent = 0; parent < count_; ++parent) offer(from, parent, model, branches);
      const FitMatrix noise = turn + 1 < track.count ? track.noise_before(turn + 1) : FitMatrix{};
      count_ = branches.count;
      for (int i = 0; i < count_; ++i) {
        room.beams[1 - turn % 2][i] = grown(from, branches.best[i], model, noise);
      }
    }
  }

  CURLEW_HOST_DEVICE int count() const { return count_; }
  CURLEW_HOST_DEVICE const Candidate& operator[](int rank) const { return found_[rank]; }

 private:
  struct alignas(8) Branch {
    float score;  // above that of the best parent
    std::int16_t parent;
    HitChoice choice;
  };
  using Branches = Beam<Branch, width, 30>;

  CURLEW_HOST_DEVICE static void offer(const Candidate* from, int parent, const HitModel<T>& hit,
                                       Branches& branches) {
    const Candidate& old = from[parent];
    const auto add = [&](double cost, HitChoice choice) {
      const auto score = static_cast<float>(old.score - from[0].score + cost);
      if (Branch* const place = branches.admit(score)) {
        *place = {score, static_cast<std::int16_t>(parent), choice};
      }
    };
    const double growth = 1 + hit.weight * (old.spread * hit.slopes).dot(hit.slopes);
    const double predicted = hit.distance + old.state.dot(hit.slopes);
    for (int far = 0; far < (hit.measured > 0 ? 2 : 1); ++far) {
      const bool is_negative = (predicted < 0) == (far == 0);
      const double miss = (is_negative ? -hit.measured : hit.measured) - predicted;
      add(hit.weight / growth * miss * miss + std::log(static_cast<float>(growth)), {is_negative, false});
    }
    add(hit.outlier_cost, {predicted < 0, true});
  }

  CURLEW_HOST_DEVICE static Candidate grown(const Candidate* from, const Branch& branch,
                                            const HitModel<T>& hit, const FitMatrix& noise) {
    Candidate next = from[branch.parent];
    next.score = branch.score;
    next.bits = next.bits.then(branch.choice);
    if (!branch.choice.is_outlier) {
      const FitVector lever = next.spread * hit.slopes;
      const double weight = 1 / (1 / hit.weight + lever.dot(hit.slopes));
      const double target = branch.choice.is_negative ? -hit.measured : hit.measured;
      next.state.add(weight * (target - hit.distance - next.state.dot(hit.slopes)), lever);
      next.spread.add_square(-weight, lever);
    }
    next.spread.add(1, noise);
    return next;
  }

  const Candidate* found_;
  int count_ = 1;
};

}  // namespace curlew::fit
