// The second kernel of an iteration: it solves each linearised fit, and takes a Gauss-Newton step.
#pragma once

#include "fit/fit_conclusion.hpp"

namespace curlew::fit {

/// One item is one fit.
template <class T>
struct StartFits {
  static constexpr float usual_depth = 0.03;

  FitBatch<T> batch;
  int* marks;  ///< of the fits that can start

  CURLEW_HOST_DEVICE void operator()(std::int64_t index) const {
    const auto item = static_cast<int>(index);
    const Guess& guess = batch.guess(item);
    const double momentum = norm(guess.momentum);
    const bool is_known =
        momentum > 0 && std::isfinite(momentum + norm(guess.position) + guess.charge) && guess.charge != 0;
    batch.results[item] = {guess.hit_count <= fit_parameters ? FitStatus::too_few_hits : FitStatus::no_guess};
    if (guess.hit_count <= fit_parameters || !is_known) return;

    batch.progress[item] = {.base = {{0, 0, 0, 0, guess.charge < 0 ? -1.0 : 1.0}},
                            .base_chi2 = std::numeric_limits<double>::infinity(),
                            .depth = usual_depth};
    const Interleaved<HitModel<T>> models = batch.track(item).hits;
    for (int hit = 0; hit < guess.hit_count; ++hit) models[hit] = {.hit = static_cast<std::int16_t>(hit)};
    marks[item] = 1;
  }
};

enum class Method {
  plain,    ///< least squares, with no material and no outliers
  kalman,   ///< which hands the tracks that it cannot explain to the next
  thorough  ///< with a search for outliers, apart, so that a warp never waits for one lane
};

/// One item is one of the fits that are not yet done.
template <class T, Method method>
struct AdvanceFits {
  static constexpr int threads_per_block = 64, resident_blocks = 0;
  static constexpr bool has_long_items = true;
  static constexpr int most_iterations = 50;
  static constexpr bool filters = method != Method::plain;

  FitBatch<T> batch;
  const int* items;
  int *next, *suspects;  ///< marks, for the next iteration and for a thorough launch
  bool drops_outliers;
  typename OutlierSearch<T>::Room* rooms;  ///< for each item of a thorough launch
  int spacing;  ///< Only one thread in so many has a fit, since a few searches are faster in warps of their
                ///< own.

  CURLEW_HOST_DEVICE void operator()(std::int64_t thread) const {
    if (thread % spacing != 0) return;
    const std::int64_t index = thread / spacing;
    const int item = items[index];
    FitProgress progress = batch.progress[item];
    FitResult& result = batch.results[item];
    const bool is_first = std::isinf(progress.base_chi2);
    if (is_first && (!(progress.chi2 < progress.base_chi2) || nearly_stops(progress, result.iterations))) {
      progress.base.at[4] /= 1.25;  // the guess stops short of its hits, so raise its momentum
    } else if (!is_better(progress)) {
      progress.step = progress.step.times(0.5);
      progress.promised /= 2;
    } else if (!solve(item, index, is_first, progress)) {
      return;
    }
    batch.progress[item] = progress;
    result.status = std::isinf(progress.base_chi2) ? FitStatus::hits_not_reached : FitStatus::not_converged;
    if (result.iterations < most_iterations) next[item] = 1;
  }

 private:
  using Choices = HitChoices<T, filters>;
  using Fit = LinearFit<T, filters>;

  /// A track near the end of its range scatters so much that it fits any hits. So a fit approaches that from
  /// above.
  CURLEW_HOST_DEVICE static bool nearly_stops(const FitProgress& progress, int iteration) {
    constexpr int most_rises = 10;
    return filters && progress.last_momentum < 0.7F && iteration <= most_rises;
  }

  /// In material, a lower momentum excuses any miss, so that chi2 cannot judge a step.
  CURLEW_HOST_DEVICE static bool is_better(const FitProgress& progress) {
    // The integrator's noise may outweigh a small fall in chi2.
    return filters ? std::isfinite(progress.chi2)
                   : progress.chi2 < progress.base_chi2 + (progress.promised < 1 ? 1 : 0);
  }

  /// Returns whether the fit goes on with another iteration.
  CURLEW_HOST_DEVICE bool solve(int item, std::int64_t index, bool is_first, FitProgress& progress) const {
    FitResult& result = batch.results[item];
    const TrackModel<T> track = batch.track(item);
    Choices choices(track, drops_outliers);
    Fit fit(track);
    // Two minima may each look better from the other, so late iterations stay ever more firmly where they
    // are.
    constexpr int patience = 3;
    const double margin = filters && progress.solutions > patience
                              ? std::ldexp(1.0, progress.solutions - patience)
                              : Choices::worthwhile;
    const double curvature = progress.base.at[4] + progress.step.at[4];
    result.status = FitStatus::converged;
    if (method != Method::kalman || is_first ||
        !confirms(batch.searches[item], curvature, choices, fit, margin)) {
      result.status = search(track, choices, fit, index, is_first, margin);
      if (result.status != FitStatus::converged) return false;
      if (method == Method::kalman && choices.may_drop() && is_suspect(track, choices.best())) {
        suspects[item] = 1;
        return false;
      }
      if (filters) {
        batch.searches[item] = {choices.best().chi2, curvature, choices.best().outliers, choices.others()};
      }
    }

    progress.base.add(1, progress.step);
    progress.base_chi2 = progress.chi2;
    ++progress.solutions;
    progress.step =
        filters ? trusted(choices.best().step, progress.base, progress.solutions) : choices.best().step;
    progress.promised = filters ? choices.best().distance : progress.chi2 - choices.best().chi2;
    // The first iteration only guesses the depth of the material.
    constexpr double settled = filters ? 0.25 : 0.01;
    if (progress.promised > settled || (filters && is_first)) return true;

    FitConclusion<T, filters> conclusion(track, choices, fit, batch.hit_results_of(item));
    if (filters) conclusion.add(batch.searches[item].others);
    conclusion.write(progress.base, result);
    if (!(result.covariance(4, 4) < result.parameters.at[4] * result.parameters.at[4])) {
      result.status = FitStatus::no_curvature;
    }
    for_each_parameter([&](int i) {
      if (!(result.covariance(i, i) > 0)) result.status = FitStatus::undetermined;
    });
    return false;
  }

  /// Whether the choices of the last search explain the hits as they did then, so that no new search is
  /// needed.
  CURLEW_HOST_DEVICE static bool confirms(const LastSearch& last, double curvature, Choices& choices,
                                          Fit& fit, double margin) {
    constexpr double most_change_of_curvature = 0.3, most_change_of_chi2 = 3;
    if (!(std::abs(curvature / last.curvature - 1) < most_change_of_curvature)) return false;
    choices.begin(fit);
    if (flaw_of(fit) != FitStatus::converged) return false;
    choices.choose_the_kept();
    choices.try_these(fit, margin);
    return choices.minimum_count() > 0 && choices.best().outliers == last.outliers &&
           std::abs(choices.best().chi2 - last.chi2) < most_change_of_chi2;
  }

  /// Returns why the fit is ill-determined, or `converged` if it is not.
  CURLEW_HOST_DEVICE FitStatus search(const TrackModel<T>& track, Choices& choices, Fit& fit,
                                      std::int64_t index, bool is_first, double margin) const {
    if constexpr (method == Method::thorough) {
      choices.begin(fit);
      const Prior prior = choices.loose_fit(true);
      return try_candidates(track, choices, fit, OutlierSearch<T>(track, prior, rooms[index]), true, margin);
    } else {
      const Prior prior = choices.loose_fit(false);
      return try_candidates(track, choices, fit, SideSearch<T, filters>(track, prior), !filters || !is_first,
                            margin);
    }
  }

  /// Descends from the last choices, and from the best candidates that no descent would find from a better
  /// one.
  CURLEW_HOST_DEVICE static FitStatus try_candidates(const TrackModel<T>& track, Choices& choices, Fit& fit,
                                                     const auto& found, bool has_last_choices,
                                                     double margin) {
    constexpr int most_tried = method == Method::thorough ? Choices::most_starts - 1 : 3;
    constexpr double unlikely = 16;
    choices.begin(fit);
    if (const FitStatus flaw = flaw_of(fit); flaw != FitStatus::converged) return flaw;
    ChoiceBits tried[most_tried];
    int count = 0;
    for (int rank = has_last_choices ? -1 : 0; rank < found.count() && count < most_tried; ++rank) {
      if (rank < 0) {
        if constexpr (filters) {
          choices.choose_the_kept();
        } else {
          choices.choose_sides_of({});
        }
      } else if constexpr (filters) {
        if (found[rank].score > found[0].score + unlikely && choices.minimum_count() > 0) break;
        if (!found[rank].choices().is_far_from({tried, tried + count})) continue;
        tried[count] = found[rank].choices();
        tried[count++].apply_to(track);
      } else if (!choices.choose_sides_of(widened(found[count++].state))) {
        continue;
      }
      choices.try_these(fit, margin);
    }
    return choices.minimum_count() > 0 ? FitStatus::converged : FitStatus::undetermined;
  }

  CURLEW_HOST_DEVICE static FitStatus flaw_of(const Fit& fit) {
    constexpr double hopeless = 1e6;
    const FitMatrix& covariance = fit.covariance();
    if (fit.undetermined() == 4 || (fit.undetermined() < 0 && covariance(4, 4) > hopeless)) {
      return FitStatus::no_curvature;
    }
    return fit.undetermined() >= 0 || covariance(2, 2) + covariance(3, 3) > 1 ? FitStatus::undetermined
                                                                              : FitStatus::converged;
  }

  /// Whether a wrong hit may have misled the search for the sides.
  CURLEW_HOST_DEVICE static bool is_suspect(const TrackModel<T>& track, const Solution& best) {
    const double dof = track.count - fit_parameters;
    return best.outliers > 0 || !(best.chi2 < dof + 3 * std::sqrt(2 * dof));
  }

  /// Shortens a step to what a linearisation can foresee, and damps a fit that is slow to settle.
  CURLEW_HOST_DEVICE static FitVector trusted(const FitVector& step, const FitVector& base, int iteration) {
    constexpr double angle = 0.3, share_of_curvature = 0.5, least_curvature = 0.3;
    constexpr int undamped = 8;
    return step.times(std::min(
        {iteration > undamped ? 0.5 : 1, angle / std::hypot(step.at[2], step.at[3]),
         share_of_curvature * std::max(std::abs(base.at[4]), least_curvature) / std::abs(step.at[4])}));
  }
};

}  // namespace curlew::fit
