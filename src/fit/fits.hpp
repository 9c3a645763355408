#pragma once

#include <span>

#include "core/log.hpp"
#include "curlew/fitted_track.hpp"
#include "fit/fit_input.hpp"

namespace curlew::fit {

inline const std::vector<std::string> fit_status_names{"converged",    "too_few_hits", "no_guess",
                                                       "no_curvature", "undetermined", "hits_not_reached",
                                                       "not_converged"};

/// The fits of a range of a rank's tracks, which keep their indices in the input.
class Fits {
 public:
  std::int64_t first() const { return first_; }
  std::int64_t end() const { return first_ + std::ssize(results_) / masses_; }

  const FitResult& result(std::int64_t track, int hypothesis) const {
    return results_[(track - first_) * masses_ + hypothesis % masses_];
  }
  /// The same in SI and eV.
  FittedTrack fitted(std::int64_t track, int hypothesis) const;
  int dof(std::int64_t track, int hypothesis) const {
    return std::max(0,
                    input_->guesses[track].hit_count - result(track, hypothesis).outliers - fit_parameters);
  }
  /// They hold only if the fit converged.
  std::span<const HitResult> hits(std::int64_t track, int hypothesis) const;
  /// The residual of one of the track's hits, on the scale on which such have a width of 1.
  double pull(std::int64_t track, int hypothesis, int hit) const;
  /// The likeliest hypothesis (the first, if several tie within noise), or -1 if none converged.
  int best(std::int64_t track) const;

  /// The fits that were computed. Where the mass has no effect, one fit serves all hypotheses.
  const std::vector<FitResult>& distinct() const { return results_; }

 private:
  friend class Fitter;

  Fits(const FitInput& input, std::int64_t first, int masses, bool are_filtered)
      : input_(&input), first_(first), masses_(masses), are_filtered_(are_filtered) {}

  const FitInput* input_;
  std::int64_t first_;
  int masses_;
  bool are_filtered_;
  std::vector<FitResult> results_;
  std::vector<HitResult> hits_;
};

/// What became of a rank's tracks, each under its best hypothesis.
struct FitCounts {
  std::vector<std::int64_t> statuses = std::vector<std::int64_t>(fit_status_names.size());
  std::int64_t misses = 0;  ///< tracks that lie far from their hits, however well their fits have converged
  std::int64_t hits = 0, outliers = 0;

  void add(const Fits& fits);
  /// It is collective.
  void warn_of_misses(const parallel::Communicator& ranks, Log& log) const;
};

}  // namespace curlew::fit
