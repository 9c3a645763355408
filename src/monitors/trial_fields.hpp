// Trial fields, from which monitors find the modes of a model that nothing drives. Each block of the run is a
// round, in which every column of the batch starts from new noise.
#pragma once

#include <functional>

#include "core/band.hpp"
#include "dg/time/solver.hpp"
#include "monitors/participant.hpp"

namespace curlew::monitors {

/// The window of the DFTs that filter one round, and where their frequencies lie.
class TrialFilter {
 public:
  /// Beyond this many times the inverse of its length, the window passes under 1e-5.
  static constexpr double reach = 4.6;
  /// In the same unit. Closer frequencies would add little that is not lost in round-off.
  static constexpr double spacing = 1.6;
  static constexpr int most_frequencies = 8;
  /// More columns hardly run faster each, and the last round wastes more of them.
  static constexpr int most_columns = 6;

  /// The length of a round, in seconds. The band is that of all monitors, and `modes_in` may be rough.
  static double round_for(const Band& band, const std::function<double(const Band&)>& modes_in);

  /// For a round of so many steps. `highest_hertz` is the top of all monitors' bands.
  TrialFilter(std::int64_t steps, double step, double highest_hertz);

  /// The noise is taken out again after this many steps, so that no static field stays behind.
  std::int64_t kick() const { return kick_; }
  /// The weight of the sample after so many steps of the round. The weights add up to 1.
  double weight(std::int64_t steps) const;
  double seconds() const { return static_cast<double>(stride_ * std::ssize(weights_)) * step_; }
  std::vector<double> frequencies_over(const Band& band) const;

 private:
  double step_;
  std::int64_t kick_, stride_;
  std::vector<double> weights_;
};

/// Starts each round. The noise gives any smooth mode an amplitude of about 1, in the norm whose square is
/// ∫ (ε |E|² + μ |H|²) dV in the solver's units. The solver must outlive it.
std::unique_ptr<Participant> make_trial_fields(dg::Solver& solver, double highest_hertz);

}  // namespace curlew::monitors
