#include "monitors/spectral/settling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace curlew::monitors {

void Settling::add(std::vector<Watched> estimates) {
  constexpr std::size_t blocks_kept = 4;
  history_.push_front(std::move(estimates));
  history_.resize(std::min(history_.size(), blocks_kept));
}

double Settling::change_between(std::size_t later, std::size_t earlier) const {
  if (earlier >= history_.size()) return 1;
  double change = 0;
  for (std::size_t i = 0; i < history_[later].size(); ++i) {
    const double step = std::abs(history_[later][i].value - history_[earlier][i].value);
    const double share = step == 0 ? 0 : step / history_.front()[i].scale;
    change = std::max(change, std::isnan(share) ? 1 : share);
  }
  return change;
}

/// The changes still to come are taken for a geometric series.
double Settling::with_further_changes(double most_ratio, double longest_series) const {
  const double last = change_between(0, 1);
  const double ratio = std::min(last > 0 ? last / change_between(1, 2) : 0, most_ratio);
  return last * (ratio < 1 ? std::clamp(ratio / (1 - ratio), 1.0, longest_series) : longest_series);
}

double Settling::error_with_fit(bool has_slow_tail) const {
  // Changes that no longer fall are round-off, which does not add up.
  constexpr double longest_series = 3;
  // Two estimates of a slow tail may agree by chance.
  return std::max(with_further_changes(1, longest_series), has_slow_tail ? change_between(0, 2) : 0);
}

double Settling::error_with_taper(const Remainder& remainder, double energy_left, bool has_slow_tail) const {
  constexpr double longest_series = 30;
  double error = with_further_changes(std::sqrt(remainder.energy_ratio), longest_series);
  // Remaining energy may still reach the monitor, so the more there is, the more blocks must agree.
  constexpr double trace = 1e-6, little = 1e-4, much = 1e-2;
  if (energy_left > trace || has_slow_tail) error = std::max(error, change_between(0, 2));
  if (energy_left > little) error = std::max(error, change_between(0, 3));
  if (energy_left > much) error = std::max(error, std::sqrt(energy_left));
  return error;
}

std::string round_off_warning(const std::string& monitor, double share) {
  return fmt::format(
      "monitor \"{}\": a resonance is so sharp that round-off may change its peak by {:.2g}%. Give "
      "precision = \"double\".",
      monitor, 100 * share);
}

}  // namespace curlew::monitors
