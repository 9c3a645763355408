// The measure of `[solver] accuracy`. A curve of amplitudes lies within a share of its peak, once it may
// shift in frequency by a quarter of that share. A mode's frequency lies within that quarter.
#pragma once

#include <optional>

#include "core/complex.hpp"
#include "results/dataset.hpp"

namespace curlew::results {

/// The share of an error in amplitude by which frequencies may shift.
inline constexpr double shift_per_error = 0.25;

/// The variables of one result that have a `Measure`.
struct AmplitudeCurves {
  /// The result's first axis must be the frequency, and it must have its values.
  static AmplitudeCurves of(const Dataset& result);

  /// The same curves at the other frequencies.
  AmplitudeCurves without(const std::vector<double>& left_out) const;

  /// The largest slope against the logarithm of the frequency, as a share of the peak. It is 0 for sparse
  /// samples.
  double steepness() const;
  /// The weakest curve's peak over the strongest one's.
  double weakest_share() const;
  /// In that measure. It is empty if the two have nothing in common.
  std::optional<double> distance_to(const AmplitudeCurves& other) const;

  bool are_modes = false;
  std::vector<double> hertz;  ///< each once, ascending
  /// Each has as many values at each frequency, such as one for each direction.
  std::vector<std::vector<Complex>> curves;
  /// A curve that is next to nothing counts on a tenth of the strongest of its unit.
  std::vector<double> peaks;
};

}  // namespace curlew::results
