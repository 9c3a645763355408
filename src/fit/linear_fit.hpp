// The linearised fit, for one choice of the wires' sides and of the outliers.
//
// In material, a Kalman filter runs outwards from the start, on the residuals and on their five derivatives
// alike (de Jong, 1991). Its innovations are uncorrelated, so ordinary least squares then gives the
// parameters, with no prior. The smoother runs back, and gives each hit's residual against all the others.
// Without material the filter has nothing to do, and is left out.
#pragma once

#include <algorithm>
#include <limits>

#include "fit/track_model.hpp"

namespace curlew::fit {

struct Solution {
  FitVector step;
  double chi2;
  double score;  ///< chi2 without material. With it, -2 ln(likelihood), with the parameters integrated out.
  double distance;  ///< the step's length in units of its errors, squared
  int outliers;
};

/// What all the other hits say of one.
struct Prediction {
  double distance, variance;  ///< the variance includes the hit's own
  double fitted;              ///< the distance from all hits, with this one
  bool exists;
};

template <class T, bool filters>
class LinearFit {
 public:
  /// A `looseness` above 1 multiplies the hits' variances, and puts each on its wire, which has no sides.
  CURLEW_HOST_DEVICE explicit LinearFit(const TrackModel<T>& track, double looseness = 1)
      : track_(track), tightness_(1 / looseness) {}

  /// The first parameter that the hits do not determine, or -1.
  CURLEW_HOST_DEVICE int undetermined() const { return undetermined_; }
  CURLEW_HOST_DEVICE const FitMatrix& covariance() const { return covariance_; }
  CURLEW_HOST_DEVICE int outliers() const { return outliers_; }

  CURLEW_HOST_DEVICE double target(const HitModel<T>& hit) const { return tightness_ < 1 ? 0 : hit.target(); }
  CURLEW_HOST_DEVICE double own_weight(const HitModel<T>& hit) const { return tightness_ * hit.weight; }

  /// Finds the gains and the covariance. They depend on the outliers, but not on the sides.
  CURLEW_HOST_DEVICE void factor() { filter<true>(); }

  /// The least-squares step, in one pass that stores nothing.
  CURLEW_HOST_DEVICE FitVector estimate() {
    const FitVector pull = filter<false>();
    return covariance_ * pull;
  }

  /// The part of the smoother that does not depend on the sides. `smooth` needs it after each `factor`.
  CURLEW_HOST_DEVICE void find_precisions() const {
    FitMatrix later{};  // the information in the hits beyond
    FitVector pulled[fit_parameters] = {};
    for (int hit = track_.count - 1; filters && hit >= 0; --hit) {
      const FitVector slopes = widened(track_.hits[hit].slopes);
      FilterStep<T> step = track_.steps[hit];
      const FitVector lever = later * step.gain;
      const double precision = step.weight + lever.dot(step.gain);
      FitVector pull;
      for_each_parameter([&](int j) {
        pull.at[j] = step.weight * step.slopes.at[j] - pulled[j].dot(step.gain);
        pulled[j].add(pull.at[j], slopes);
      });
      FitVector half = slopes.times(precision / 2);
      half.add(-1, lever);
      later.add_product(slopes, half);
      const FitVector influence = covariance_ * pull;
      step.precision = precision - influence.dot(pull);
      step.influence = influence.times<T>(1 / step.precision);
      track_.steps[hit] = step;
      if (!track_.starts_a_leg(hit)) continue;
      later = {};
      for_each_parameter([&](int j) { pulled[j] = {}; });
    }
  }

  /// The least-squares step. Its chi2 and its score are left to `smooth`.
  CURLEW_HOST_DEVICE Solution solve() const {
    FitVector pull{}, followed{};
    for (int hit = 0; hit < track_.count; ++hit) {
      const HitModel<T> model = track_.hits[hit];
      const double miss = target(model) - model.distance;
      if constexpr (filters) {
        if (track_.starts_a_leg(hit)) followed = {};
        const FilterStep<T> step = track_.steps[hit];
        const T innovation = track_.steps[hit].innovation = static_cast<T>(miss - followed.dot(model.slopes));
        followed.add(innovation, step.gain);
        pull.add(step.weight * innovation, step.slopes);
      } else {
        pull.add(own_weight(model) * miss, model.slopes);
      }
    }
    const FitVector step = covariance_ * pull;
    return {step, 0, 0, step.dot(pull), outliers_};
  }

  /// Completes what `solve` has just returned, and calls `visit(hit, model, prediction)` for each hit.
  CURLEW_HOST_DEVICE void smooth(Solution& solution, const auto& visit) const {
    FitVector pulled{};
    double chi2 = 0;
    for (int hit = track_.count - 1; hit >= 0; --hit) {
      const HitModel<T> model = track_.hits[hit];
      const double weight = weight_of(model);
      double pull = 0, precision = 0;
      if constexpr (filters) {
        const FilterStep<T> step = track_.steps[hit];
        const double innovation = step.innovation - solution.step.dot(step.slopes);
        if (!model.choice.is_outlier) chi2 += step.weight * innovation * innovation;
        pull = step.weight * innovation - pulled.dot(step.gain);
        precision = step.precision;
        pulled.add(pull, model.slopes);
        if (track_.starts_a_leg(hit)) pulled = {};
      } else {
        const double miss = target(model) - model.distance - solution.step.dot(model.slopes);
        chi2 += weight * miss * miss;
        pull = weight * miss;
        precision = weight * (1 - weight * (covariance_ * model.slopes).dot(model.slopes));
      }
      const double variance = 1 / precision, own = 1 / weight;
      visit(hit, model,
            Prediction{target(model) - pull * variance,
                       variance - own + (model.choice.is_outlier ? faint * own : own),
                       target(model) - pull * own, precision > 1e-9 * weight});
    }
    solution.chi2 = chi2;
    solution.score = chi2 + fixed_cost_;
  }

 private:
  /// An outlier keeps this share of its weight, so that the smoother still predicts it.
  static constexpr double faint = 1e-10;

  CURLEW_HOST_DEVICE double weight_of(const HitModel<T>& hit) const {
    return (filters && hit.choice.is_outlier ? faint : 1) * own_weight(hit);
  }

  /// Without `keeps_steps`, it returns the right-hand side of the normal equations.
  template <bool keeps_steps>
  CURLEW_HOST_DEVICE FitVector filter() {
    FitVector pull{}, followed_miss{};
    FitMatrix spread{};
    FitVector followed[fit_parameters] = {};  // the filter's state, if it is fed a derivative
    covariance_ = {};
    outliers_ = 0;
    fixed_cost_ = 0;
    for (int hit = 0; hit < track_.count; ++hit) {
      const HitModel<T> model = track_.hits[hit];
      if constexpr (filters) {
        if (track_.starts_a_leg(hit)) {
          spread = {};
          followed_miss = {};
          for_each_parameter([&](int j) { followed[j] = {}; });
        }
        spread.add(1, track_.noise[hit]);
        const FitVector lever = spread * model.slopes;
        const double own = weight_of(model), growth = 1 + own * lever.dot(model.slopes);
        FilterStep<T> step{own / growth, 0, lever.times<T>(own / growth)};
        spread.add_square(-step.weight, lever);
        for_each_parameter([&](int j) {
          step.slopes.at[j] = static_cast<T>(model.slopes.at[j] - followed[j].dot(model.slopes));
          followed[j].add(step.slopes.at[j], step.gain);
        });
        covariance_.add_square(step.weight, step.slopes);
        if constexpr (keeps_steps) {
          track_.steps[hit] = step;
        } else {
          const double innovation = target(model) - model.distance - followed_miss.dot(model.slopes);
          followed_miss.add(innovation, step.gain);
          pull.add(step.weight * innovation, step.slopes);
        }
        outliers_ += model.choice.is_outlier ? 1 : 0;
        fixed_cost_ += model.choice.is_outlier ? model.outlier_cost : std::log(static_cast<T>(growth));
      } else {
        covariance_.add_square(own_weight(model), model.slopes);
        pull.add(own_weight(model) * (target(model) - model.distance), model.slopes);
      }
    }
    const FitMatrix::Inversion inversion = covariance_.invert();
    undetermined_ = inversion.undetermined;
    if (filters) fixed_cost_ += std::log(inversion.determinant);
    return pull;
  }

  TrackModel<T> track_;
  double tightness_;
  FitMatrix covariance_{};
  int undetermined_ = -1, outliers_ = 0;
  double fixed_cost_ = 0;
};

}  // namespace curlew::fit
