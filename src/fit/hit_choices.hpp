// Chooses the wires' sides and the outliers of one linearised track. Wrong choices make local minima, so it
// descends from several starts.
#pragma once

#include "fit/beam_search.hpp"
#include "fit/linear_fit.hpp"

namespace curlew::fit {

/// The three ways to take a hit, given all the others.
struct HitOptions {
  double near, far, outlier;  ///< what each adds to the score
  bool near_is_negative;

  /// Without `may_drop`, being an outlier costs infinitely much.
  template <class T>
  CURLEW_HOST_DEVICE HitOptions(const HitModel<T>& hit, double size, double weight, const Prediction& others,
                                bool may_drop)
      : outlier(std::numeric_limits<double>::infinity()), near_is_negative(others.distance < 0) {
    const double miss = size - std::abs(others.distance), precision = 1 / others.variance;
    near = precision * miss * miss;
    far = near + 4 * precision * size * std::abs(others.distance);
    if (may_drop) outlier = hit.outlier_cost - std::log(static_cast<T>(weight * others.variance));
  }

  CURLEW_HOST_DEVICE double cost(HitChoice choice) const {
    return choice.is_outlier ? outlier : choice.is_negative == near_is_negative ? near : far;
  }
  CURLEW_HOST_DEVICE HitChoice best() const { return {near_is_negative, outlier < near}; }
};

template <class T, bool filters>
class HitChoices {
 public:
  using Fit = LinearFit<T, filters>;

  /// A local minimum.
  struct Minimum {
    FitVector step;
    double score;
  };
  static constexpr int most_starts = 8;

  CURLEW_HOST_DEVICE HitChoices(const TrackModel<T>& track, bool drops_outliers)
      : track_(track),
        most_outliers_(filters && drops_outliers ? std::min(track.count / 3, track.count - fit_parameters - 1)
                                                 : 0) {}

  CURLEW_HOST_DEVICE bool may_drop() const { return most_outliers_ > 0; }
  CURLEW_HOST_DEVICE int minimum_count() const { return count_; }
  CURLEW_HOST_DEVICE const Solution& best() const { return best_; }

  CURLEW_HOST_DEVICE OtherMinima others() const {
    double all = 0;
    OtherMinima sums{};
    for (int i = 0; i < count_; ++i) {
      const double odds = std::exp(std::min(0.0, best_.score - minima_[i].score) / 2);
      FitVector offset = minima_[i].step;
      offset.add(-1, best_.step);
      all += odds;
      sums.shift.add(odds, offset);
      sums.spread.add_square(odds, offset);
    }
    OtherMinima means{sums.shift.times(1 / all), {}};
    means.spread.add(1 / all, sums.spread);
    means.spread.add_square(-1, means.shift);
    return means;
  }

  /// Takes all hits, and sets what it costs to leave each out. `fit` is then ready for any sides.
  CURLEW_HOST_DEVICE void begin(Fit& fit) const {
    // The square of the unbiased pull above which a hit is dropped. A good hit exceeds it once in 3,000.
    constexpr T cut = 13;
    for (int hit = 0; filters && hit < track_.count; ++hit) take(track_.hits[hit]);
    fit.factor();
    fit.find_precisions();
    for (int hit = 0; may_drop() && hit < track_.count; ++hit) {
      const double share = track_.steps[hit].precision / track_.hits[hit].weight;
      track_.hits[hit].outlier_cost = cut - std::log(static_cast<T>(std::max(share, 1e-12)));
    }
  }

  /// The fit to the wires themselves, whose errors are the drift distances.
  CURLEW_HOST_DEVICE Prior loose_fit(bool drops_far_hits) const {
    double looseness = 1;
    for (int hit = 0; hit < track_.count; ++hit) {
      HitModel<T>& model = track_.hits[hit];
      looseness += 2.0 * model.weight * model.measured * model.measured / track_.count;
      if (filters) take(model);
    }
    Fit loose(track_, looseness);
    if (!drops_far_hits) return {loose.estimate(), loose.covariance()};
    loose.factor();
    loose.find_precisions();
    Prior prior{descend(loose, worthwhile).step, {}};
    // It has used the hits that the search will take, and some of those may be wrong.
    prior.spread.add(looseness > 1 ? 2 : 100, loose.covariance());
    return prior;
  }

  /// Takes the sides on which a track without scattering passes. Returns whether any has changed.
  CURLEW_HOST_DEVICE bool choose_sides_of(const FitVector& step) const {
    bool has_changed = false;
    for (int hit = 0; hit < track_.count; ++hit) {
      HitModel<T>& model = track_.hits[hit];
      if ((model.distance + step.dot(model.slopes) < 0) == model.choice.is_negative) continue;
      model.choice.is_negative = !model.choice.is_negative;
      has_changed = true;
    }
    return has_changed;
  }

  /// Takes the choices of the best minimum so far, or else those of the last iteration.
  CURLEW_HOST_DEVICE void choose_the_kept() const {
    for (int hit = 0; hit < track_.count; ++hit) copy(track_.hits[hit].kept, track_.hits[hit].choice);
  }

  /// Factors again, unless neither the present choices nor those that `fit` has seen have any outliers.
  CURLEW_HOST_DEVICE void update(Fit& fit) const {
    bool has_outliers = fit.outliers() > 0;
    for (int hit = 0; may_drop() && hit < track_.count; ++hit) {
      has_outliers |= track_.hits[hit].choice.is_outlier;
    }
    if (!has_outliers) return;
    fit.factor();
    fit.find_precisions();
  }

  /// Descends from the present choices. No change is made, and no minimum is kept, for a gain below `margin`.
  CURLEW_HOST_DEVICE void try_these(Fit& fit, double margin) {
    update(fit);
    if (fit.outliers() > most_outliers_ || fit.undetermined() >= 0) return;
    const Solution found = descend(fit, margin);
    for (int i = 0; i < count_; ++i) {
      if (std::abs(minima_[i].score - found.score) <= worthwhile) return;
    }
    if (count_ == 0 || found.score < best_.score - margin) {
      best_ = found;
      for (int hit = 0; hit < track_.count; ++hit) copy(track_.hits[hit].choice, track_.hits[hit].kept);
    }
    minima_[count_++] = {found.step, found.score};
  }

  static constexpr double worthwhile = 1e-3;

 private:
  // These two write only if they must, since memory is what limits the kernel.
  CURLEW_HOST_DEVICE static void copy(HitChoice from, HitChoice& to) {
    if (from.is_negative != to.is_negative || from.is_outlier != to.is_outlier) to = from;
  }
  CURLEW_HOST_DEVICE static void take(HitModel<T>& hit) {
    if (hit.choice.is_outlier) hit.choice.is_outlier = false;
  }

  /// Changes one hit at a time, while the score falls by `margin`.
  CURLEW_HOST_DEVICE Solution descend(Fit& fit, double margin) const {
    for (int changes = 0;; ++changes) {
      Solution solution = fit.solve();
      double best_gain = margin;
      int best_hit = -1;
      HitChoice best_choice{};
      fit.smooth(solution, [&](int hit, const HitModel<T>& model, const Prediction& others) {
        const bool may_be_out = filters && (model.choice.is_outlier || fit.outliers() < most_outliers_);
        const HitOptions options(model, std::abs(fit.target(model)), fit.own_weight(model), others,
                                 may_be_out);
        const double gain = options.cost(model.choice) - options.cost(options.best());
        if (!others.exists || !(gain >= best_gain)) return;
        best_gain = gain;
        best_hit = hit;
        best_choice = options.best();
      });
      if (best_hit < 0 || changes == 2 * track_.count) return solution;
      HitChoice& choice = track_.hits[best_hit].choice;
      const bool changes_weight = choice.is_outlier != best_choice.is_outlier;
      choice = best_choice;
      if (changes_weight) update(fit);
    }
  }

  TrackModel<T> track_;
  int most_outliers_;
  Minimum minima_[most_starts];
  int count_ = 0;
  Solution best_{};
};

}  // namespace curlew::fit
