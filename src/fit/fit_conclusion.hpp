// A fit's results, from the minimum at which it has converged.
//
// With the Kalman filter, they are the mean and the covariance over the choices that the hits leave open,
// each weighted by its likelihood: the other side of each wire, each hit as an outlier or not, and the other
// minima.
#pragma once

#include "fit/hit_choices.hpp"

namespace curlew::fit {

template <class T, bool filters>
class FitConclusion {
 public:
  CURLEW_HOST_DEVICE FitConclusion(const TrackModel<T>& track, const HitChoices<T, filters>& choices,
                                   LinearFit<T, filters>& fit, HitResult* hits) {
    choices.choose_the_kept();
    choices.update(fit);
    Solution solution = fit.solve();
    step_ = solution.step;
    covariance_ = fit.covariance();
    fit.smooth(solution, [&](int hit, const HitModel<T>& model, const Prediction& others) {
      const auto residual = [&](double distance) {
        return model.measured > 0 ? model.measured - std::abs(distance) : -distance;
      };
      const double known = others.exists ? 1 : std::numeric_limits<double>::quiet_NaN();
      HitResult own{residual(others.fitted), known * residual(others.distance),
                    known * std::sqrt(others.variance), 1};
      if (filters && others.exists) {
        own.weight = weigh(model, others, track.steps[hit].influence, choices.may_drop());
      }
      hits[model.hit] = own;
    });
    chi2_ += solution.chi2;
    score_ = solution.score;
    outliers_ = fit.outliers();
  }

  CURLEW_HOST_DEVICE void add(const OtherMinima& others) {
    step_.add(1, others.shift);
    covariance_.add(1, others.spread);
  }

  CURLEW_HOST_DEVICE void write(const FitVector& base, FitResult& result) const {
    result.outliers = outliers_;
    result.chi2 = chi2_;
    result.score = score_;
    result.parameters = base;
    result.parameters.add(1, step_);
    result.covariance = covariance_;
  }

 private:
  /// Returns the probability that the hit is no outlier. A hit moves the parameters by `influence`, times its
  /// unbiased residual over that residual's variance.
  CURLEW_HOST_DEVICE double weigh(const HitModel<T>& hit, const Prediction& others, const Five<T>& influence,
                                  bool may_drop) {
    const HitOptions options(hit, hit.measured, hit.weight, others, may_drop);
    const double least = options.cost(options.best());
    const auto odds = [&](double cost) -> double { return std::exp(static_cast<T>(least - cost) / 2); };
    const double near = odds(options.near), far = hit.measured > 0 ? odds(options.far) : 0;
    const double all = near + far + odds(options.outlier), taken = (near + far) / all;

    const double near_target = options.near_is_negative ? -hit.measured : hit.measured;
    const auto pull = [&](double target) { return (target - others.distance) / others.variance; };
    const double mean = (near * pull(near_target) + far * pull(-near_target)) / all;
    const double square =
        (near * pull(near_target) * pull(near_target) + far * pull(-near_target) * pull(-near_target)) / all;
    const double was_taken = hit.choice.is_outlier ? 0 : 1;
    step_.add(mean - was_taken * pull(hit.target()), influence);
    covariance_.add_square(square - mean * mean + (was_taken - taken) / others.variance, influence);
    // The better side alone would make chi2 too small. Its mean over the two has the right distribution.
    if (!hit.choice.is_outlier && far > 0) chi2_ += far / (near + far) * (options.far - options.near);
    return taken;
  }

  FitVector step_;
  FitMatrix covariance_;
  double chi2_ = 0, score_;
  int outliers_;
};

}  // namespace curlew::fit
