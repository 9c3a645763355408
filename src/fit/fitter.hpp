#pragma once

#include <span>

#include "core/log.hpp"
#include "curlew/fitted_track.hpp"
#include "fit/fit_input.hpp"
#include "particles/fields/device_fields.hpp"

namespace curlew::fit {

inline const std::vector<std::string> fit_status_names{"converged",    "too_few_hits", "no_guess",
                                                       "no_curvature", "undetermined", "hits_not_reached",
                                                       "not_converged"};

/// The fits of a rank's tracks.
class Fits {
 public:
  /// Streams the tracks through the device. The input must outlive this.
  Fits(const FitInput& input, const std::vector<particles::Species>& hypotheses,
       const particles::SwimSettings& swim, const particles::AppliedFields& fields,
       const particles::DeviceFields& on_device);

  const FitResult& result(std::int64_t track, int hypothesis) const {
    return results_[track * masses_ + hypothesis % masses_];
  }
  /// The same in SI and eV.
  FittedTrack fitted(std::int64_t track, int hypothesis) const;
  /// The residual of one of the track's hits, on the scale on which such have a width of 1.
  double pull(std::int64_t track, int hypothesis, int hit) const;
  /// Each hit's measured distance minus the track's, if the fit converged.
  std::span<const double> residuals(std::int64_t track, int hypothesis) const;
  /// The hypothesis with the least chi2 (the first, if several tie within noise), or -1 if none converged.
  int best(std::int64_t track) const;

  /// Warns of tracks that lie far from their hits, however well their fits have converged. It is collective.
  void warn_of_misses(const parallel::Communicator& ranks, Log& log) const;

  /// The fits that were computed. Where the mass has no effect, one fit serves all hypotheses.
  const std::vector<FitResult>& distinct() const { return results_; }
  double kernel_seconds() const { return kernel_seconds_; }

 private:
  void refuse_radiating_electrons(const std::vector<particles::Species>& hypotheses,
                                  const particles::SwimSettings& swim) const;
  template <class Field>
  void fit_all(const Field& field, const FitRules<typename Field::Real>& rules,
               const std::vector<double>& masses, device::Device& device);

  const FitInput* input_;
  int masses_ = 1;
  std::vector<FitResult> results_;
  std::vector<double> residuals_;
  double kernel_seconds_ = 0;
};

}  // namespace curlew::fit
