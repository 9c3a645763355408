// A fit's linear problem: five parameters, and a side of its wire for each hit.
#pragma once

#include "physics/transport.hpp"

namespace curlew {

struct FitVector {
  double at[fit_parameters];
};

/// A hit as one track sees it.
template <class T>
struct HitModel {
  T measured, weight;  ///< the drift distance, and 1 over its variance
  T distance;          ///< signed, from the wire
  T slopes[fit_parameters];
  T target;  ///< the measured distance with the side that it is taken to be on, or something between the two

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
  /// Inverts the normal equations, by Gauss-Jordan elimination, since they are positive.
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

  /// The first parameter that the hits say nothing about, or -1.
  CURLEW_HOST_DEVICE int undetermined() const { return undetermined_; }
  CURLEW_HOST_DEVICE double covariance(int i, int j) const { return covariance_[i].at[j]; }

  struct Solution {
    FitVector step;
    double chi2;
  };

  /// Wrong sides make local minima. So it starts from the present ones, and from sides left open to several
  /// degrees, and keeps the best.
  CURLEW_HOST_DEVICE Solution solve() const {
    double mean_square = 0;
    double mean_weight = 0;
    for (int hit = 0; hit < hits_.count; ++hit) {
      mean_square += hits_[hit].measured * hits_[hit].measured / hits_.count;
      mean_weight += hits_[hit].weight / hits_.count;
    }
    Solution best = settle({});
    for (int attempt = 0; attempt < 4 && !is_good(best, attempt); ++attempt) {
      // The first starts from the wires themselves, and the others melt the best so far.
      const double start = mean_square / (attempt == 0 ? 1 : 1 << (2 * attempt - 1));
      const Solution other =
          settle(anneal(attempt == 0 ? step_for([](const HitModel<T>& /*hit*/) { return 0.0; }) : best.step,
                        start, 1 / mean_weight));
      if (other.chi2 < best.chi2 - worthwhile) best = other;
    }
    return best;
  }

 private:
  static constexpr double worthwhile = 1e-3;

  CURLEW_HOST_DEVICE static void for_each(const auto& visit) {
    CURLEW_UNROLL
    for (int i = 0; i < fit_parameters; ++i) visit(i);
  }
  CURLEW_HOST_DEVICE static void for_all(const auto& visit) {
    for_each([&](int i) { for_each([&](int j) { visit(i, j); }); });
  }

  CURLEW_HOST_DEVICE bool is_good(const Solution& solution, int attempts) const {
    return attempts > 0 && solution.chi2 < hits_.count - fit_parameters;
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

  /// Each hit pulls to the mean of its two sides, weighted as if it had this variance, which then falls.
  CURLEW_HOST_DEVICE FitVector anneal(FitVector step, double variance, double final_variance) const {
    constexpr int most_rounds = 40;
    for (int round = 0; round < most_rounds && variance > final_variance; ++round, variance *= 0.7) {
      step = step_for([&](const HitModel<T>& hit) {
        return hit.measured * std::tanh(static_cast<T>(hit.predicted(step) * hit.measured / variance));
      });
    }
    return step;
  }

  /// Takes the sides that the step gives, then moves one hit at a time across its wire while that gains most.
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

}  // namespace curlew
