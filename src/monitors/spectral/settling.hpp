#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/complex.hpp"
#include "monitors/participant.hpp"

namespace curlew::monitors {

/// A value by which convergence is judged, and the scale against which its changes are measured.
struct Watched {
  Complex value;
  double scale;

  friend void serialize(auto& archive, Watched& own) { archive(own.value, own.scale); }
};

/// Estimates a result's truncation error from its changes between blocks.
class Settling {
 public:
  void add(std::vector<Watched> estimates);
  /// Of the last estimates, where a fit has completed all of them.
  double error_with_fit(bool has_slow_tail) const;
  /// The same where some are only tapered. `energy_left` is relative to the peak.
  double error_with_taper(const Remainder& remainder, double energy_left, bool has_slow_tail) const;

  friend void serialize(auto& archive, Settling& own) { archive(own.history_); }

 private:
  double change_between(std::size_t later, std::size_t earlier) const;
  double with_further_changes(double most_ratio, double longest_series) const;

  std::deque<std::vector<Watched>> history_;  // the latest first
};

/// For a result that round-off may change by this share.
std::string round_off_warning(const std::string& monitor, double share);

}  // namespace curlew::monitors
