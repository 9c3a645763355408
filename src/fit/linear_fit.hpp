// The linearised track fit: five parameters, and the left-right ambiguity of each hit.
#pragma once

#include "fit/transport.hpp"

namespace curlew::fit {

struct FitVector {
  double at[fit_parameters];
};

/// A hit, linearised about one track.
template <class T>
struct HitModel {
  T measured, weight;  ///< the drift distance, and 1 over its variance
  T distance;          ///< the track's signed distance from the wire
  T slopes[fit_parameters];
  T target;  ///< the measured distance, signed by the chosen side; or a value between the two

  CURLEW_HOST_DEVICE double predicted(const FitVector& step) const {
    double sum = distance;
    CURLEW_UNROLL
    for (int i = 0; i < fit_parameters; ++i) sum += slopes[i] * step.at[i];
    return sum;
  }
};

template <class T>
struct HitModels {
  HitModel<T>* first;
  int count;

  CURLEW_HOST_DEVICE HitModel<T>& operator[](int hit) const { return first[hit]; }
};

template <class T>
class LinearFit {
 public:
  /// Inverts the normal matrix by Gauss-Jordan elimination. It is positive, so needs no pivoting.
  CURLEW_HOST_DEVICE explicit LinearFit(const HitModels<T>& hits) : hits_(hits) {
    for (int hit = 0; hit < hits.count; ++hit) {
      const HitModel<T> model = hits[hit];
      for_all([&](int i, int j) {
        covariance_[i].at[j] += double{model.weight} * model.slopes[i] * model.slopes[j];
      });
    }
    FitVector diagonal{};
    for_each([&](int i) { diagonal.at[i] = covariance_[i].at[i]; });
    for_each([&](int k) {
      constexpr double least_share = 1e-10;
      if (undetermined_ < 0 && !(covariance_[k].at[k] > least_share * diagonal.at[k])) undetermined_ = k;
      const double inverse = 1 / covariance_[k].at[k];
      covariance_[k].at[k] = 1;
      for_each([&](int j) { covariance_[k].at[j] *= inverse; });
      for_each([&](int i) {
        if (i == k) return;
        const double factor = covariance_[i].at[k];
        covariance_[i].at[k] = 0;
        for_each([&](int j) { covariance_[i].at[j] -= factor * covariance_[k].at[j]; });
      });
    });
  }

  /// The first parameter that the hits do not determine, or -1.
  CURLEW_HOST_DEVICE int undetermined() const { return undetermined_; }
  CURLEW_HOST_DEVICE double covariance(int i, int j) const { return covariance_[i].at[j]; }

  struct Solution {
    FitVector step;
    double chi2;
  };

  /// Wrong sides make local minima, so this tries the current sides and the best few of a beam search.
  CURLEW_HOST_DEVICE Solution solve() const {
    Solution best = settle({});
    const Candidates found = search_sides();
    constexpr int most_tried = 3;
    for (int i = 0; i < std::min(found.count, int{most_tried}); ++i) {
      FitVector start{};
      for_each([&](int k) { start.at[k] = found.best[i].step[k]; });
      const Solution other = settle(start);
      if (other.chi2 < best.chi2 - worthwhile) best = other;
    }
    return best;
  }

 private:
  static constexpr double worthwhile = 1e-3;

  /// Left-right assignments for the hits so far, sorted by chi2.
  struct Candidates {
    static constexpr int most = 32;
    static constexpr T hopeless = 30;  // drop a candidate this far above the best chi2

    struct Candidate {
      T chi2;
      T step[fit_parameters];
    } best[most];
    int count;

    /// Inserts a candidate with this chi2. Returns null if it is too poor to keep.
    CURLEW_HOST_DEVICE Candidate* admit(T chi2) {
      if (count > 0 && (chi2 > best[0].chi2 + hopeless || (count == most && chi2 >= best[most - 1].chi2))) {
        return nullptr;
      }
      int place = count < most ? count++ : most - 1;
      for (; place > 0 && best[place - 1].chi2 > chi2; --place) best[place] = best[place - 1];
      best[place].chi2 = chi2;
      return &best[place];
    }
  };

  CURLEW_HOST_DEVICE static void for_each(const auto& visit) {
    CURLEW_UNROLL
    for (int i = 0; i < fit_parameters; ++i) visit(i);
  }
  CURLEW_HOST_DEVICE static void for_all(const auto& visit) {
    for_each([&](int i) { for_each([&](int j) { visit(i, j); }); });
  }

  /// The least-squares step to the targets that `target_of` gives, which are also stored.
  CURLEW_HOST_DEVICE FitVector step_for(const auto& target_of) const {
    FitVector pull{};
    for (int hit = 0; hit < hits_.count; ++hit) {
      const HitModel<T> model = hits_[hit];
      const double target = hits_[hit].target = static_cast<T>(target_of(model));
      for_each([&](int i) { pull.at[i] += model.weight * (target - model.distance) * model.slopes[i]; });
    }
    FitVector step{};
    for_all([&](int i, int j) { step.at[i] += covariance_[i].at[j] * pull.at[j]; });
    return step;
  }

  /// A beam search: a Kalman filter that takes each hit on both sides, and keeps the best. All candidates
  /// share one covariance. It starts from the fit to the wires themselves.
  CURLEW_HOST_DEVICE Candidates search_sides() const {
    double looseness = 1;
    for (int hit = 0; hit < hits_.count; ++hit) {
      looseness += 2.0 * hits_[hit].weight * hits_[hit].measured * hits_[hit].measured / hits_.count;
    }
    FitVector spread[fit_parameters];
    for_all([&](int i, int j) { spread[i].at[j] = looseness * covariance_[i].at[j]; });
    const FitVector on_wires = step_for([](const HitModel<T>& /*hit*/) { return 0.0; });
    Candidates lists[2];
    lists[0].count = 1;
    lists[0].best[0].chi2 = 0;
    for_each([&](int i) { lists[0].best[0].step[i] = static_cast<T>(on_wires.at[i]); });

    for (int hit = 0; hit < hits_.count; ++hit) {
      const HitModel<T> model = hits_[hit];
      FitVector lever{};
      for_all([&](int i, int j) { lever.at[i] += spread[i].at[j] * model.slopes[j]; });
      double variance = 1 / model.weight;
      for_each([&](int i) { variance += lever.at[i] * model.slopes[i]; });
      const double weight = 1 / variance;
      for_all([&](int i, int j) { spread[i].at[j] -= weight * lever.at[i] * lever.at[j]; });
      T gains[fit_parameters];
      for_each([&](int i) { gains[i] = static_cast<T>(weight * lever.at[i]); });
      branch(lists[hit % 2], model, static_cast<T>(weight), gains, lists[1 - hit % 2]);
    }
    return lists[hits_.count % 2];
  }

  CURLEW_HOST_DEVICE static void branch(const Candidates& from, const HitModel<T>& hit, T weight,
                                        const T (&gains)[fit_parameters], Candidates& to) {
    to.count = 0;
    for (int i = 0; i < 2 * from.count; ++i) {
      const auto& old = from.best[i / 2];
      T predicted = hit.distance;
      for_each([&](int k) { predicted += hit.slopes[k] * old.step[k]; });
      const T miss = ((predicted < 0) == (i % 2 == 0) ? -hit.measured : hit.measured) - predicted;
      if (auto* const next = to.admit(old.chi2 + weight * miss * miss)) {
        for_each([&](int k) { next->step[k] = old.step[k] + gains[k] * miss; });
      }
    }
  }

  /// Takes the sides that `step` implies, then greedily flips one hit at a time while chi2 falls.
  CURLEW_HOST_DEVICE Solution settle(FitVector step) const {
    step = step_for(
        [&](const HitModel<T>& hit) { return hit.predicted(step) < 0 ? -hit.measured : hit.measured; });
    for (int flips = 0;; ++flips) {
      double chi2 = 0;
      double best_gain = worthwhile;
      int best_hit = -1;
      for (int hit = 0; hit < hits_.count; ++hit) {
        const HitModel<T> model = hits_[hit];
        const double miss = model.target - model.predicted(step);
        chi2 += model.weight * miss * miss;
        double leverage = 0;
        for_all([&](int i, int j) { leverage += model.slopes[i] * covariance_[i].at[j] * model.slopes[j]; });
        const double gain =
            4.0 * model.weight * model.target * (miss - model.target * (1 - model.weight * leverage));
        if (gain > best_gain) {
          best_gain = gain;
          best_hit = hit;
        }
      }
      if (best_hit < 0 || flips == 2 * hits_.count) return {step, chi2};
      hits_[best_hit].target = -hits_[best_hit].target;
      step = step_for([](const HitModel<T>& hit) { return hit.target; });
    }
  }

  HitModels<T> hits_;
  FitVector covariance_[fit_parameters] = {};
  int undetermined_ = -1;
};

}  // namespace curlew::fit
