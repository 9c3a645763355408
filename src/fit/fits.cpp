#include "fit/fits.hpp"

#include <fmt/format.h>

namespace curlew::fit {
namespace {

constexpr double most_chi2_per_dof = 100;

}  // namespace

FittedTrack Fits::fitted(std::int64_t track, int hypothesis) const {
  const Guess& guess = input_->guesses[track];
  const FitResult& own = result(track, hypothesis);
  const FitFrame frame(guess);
  const FitVector& p = own.parameters;
  const double known = own.status == FitStatus::converged ? 1 : NAN;
  const Point position = known * frame.position_at(p), momentum = known * frame.momentum_at(p);
  FittedTrack all{.charge = known * std::copysign(1.0, p.at[4]),
                  .position = {position.x, position.y, position.z},
                  .momentum = {momentum.x, momentum.y, momentum.z},
                  .sigma_p = norm(momentum) * std::sqrt(own.covariance(4, 4)) / std::abs(p.at[4]),
                  .chi2 = known * own.chi2,
                  .dof = dof(track, hypothesis),
                  .status = static_cast<std::uint8_t>(own.status),
                  .is_best = best(track) == hypothesis};
  const auto unit = [&](int i) { return i == 4 ? known / frame.momentum : known; };
  for (int i = 0; i < fit_parameters; ++i) {
    all.parameters[i] = p.at[i] * unit(i);
    for (int j = i; j < fit_parameters; ++j) {
      all.covariance[i][j] = all.covariance[j][i] = own.covariance(i, j) * unit(i) * unit(j);
    }
  }
  return all;
}

std::span<const HitResult> Fits::hits(std::int64_t track, int hypothesis) const {
  const Guess& guess = input_->guesses[track];
  const std::int64_t first_hit = guess.first_hit - input_->guesses[first_].first_hit;
  return std::span(hits_).subspan(first_hit * masses_ + std::int64_t{hypothesis % masses_} * guess.hit_count,
                                  guess.hit_count);
}

double Fits::pull(std::int64_t track, int hypothesis, int hit) const {
  const HitResult& own = hits(track, hypothesis)[hit];
  if (are_filtered_) return own.unbiased_residual / own.unbiased_sigma;
  // Least squares follows the hits a little, so its residuals are narrower than their errors.
  const Guess& guess = input_->guesses[track];
  const double narrowing = std::sqrt(1 - 1.0 * fit_parameters / guess.hit_count);
  return own.residual / (narrowing * input_->hits[guess.first_hit + hit].sigma);
}

int Fits::best(std::int64_t track) const {
  constexpr double noise = 0.02;  // by which a fit may miss its minimum
  int best = -1;
  for (int hypothesis = 0; hypothesis < masses_; ++hypothesis) {
    const FitResult& own = result(track, hypothesis);
    if (own.status == FitStatus::converged && (best < 0 || own.score < result(track, best).score - noise)) {
      best = hypothesis;
    }
  }
  return best;
}

void FitCounts::add(const Fits& fits) {
  for (std::int64_t track = fits.first(); track < fits.end(); ++track) {
    const int best = fits.best(track);
    const FitResult& result = fits.result(track, std::max(0, best));
    ++statuses[static_cast<int>(result.status)];
    if (best < 0) continue;
    misses += result.chi2 > most_chi2_per_dof * fits.dof(track, best) ? 1 : 0;
    hits += std::ssize(fits.hits(track, best));
    outliers += result.outliers;
  }
}

void FitCounts::warn_of_misses(const parallel::Communicator& ranks, Log& log) const {
  const auto all = [&](std::int64_t own) { return ranks.sum(static_cast<double>(own)); };
  if (const double count = all(misses); count > 0) {
    log.warn(fmt::format(
        "{} of the fitted tracks have a chi2/dof above {}, so their errors do not hold. Check the "
        "units of the sensors and the hits, and the field.",
        count, most_chi2_per_dof));
  }
  constexpr double most_share = 0.1;
  if (const double share = all(outliers) / all(hits); share > most_share) {
    log.warn(fmt::format(
        "{:.0f}% of the hits were dropped as outliers. Unless so many are wrong, their errors or the "
        "material are too small, and the tracks' errors do not hold.",
        100 * share));
  }
}

}  // namespace curlew::fit
