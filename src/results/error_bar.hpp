#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "results/result_curves.hpp"

namespace curlew {

/// How one quantity moves as the order rises. All numbers are in its own unit.
struct ErrorBar {
  std::string result, quantity;
  std::optional<double> mode_frequency;
  double value;                 ///< at the highest order; the peak, if there are many
  std::vector<double> changes;  ///< from each order to the next
  double error;                 ///< that is left at the highest order; NaN if the changes do not fall
};

/// From two changes or more, between these orders. `noise` is a change that need not fall any further.
double remaining_error(std::span<const int> orders, std::span<const double> changes, double noise);

/// `runs` has the curves of each order.
std::vector<ErrorBar> error_bars(std::span<const int> orders,
                                 const std::vector<std::vector<ResultCurve>>& runs);

}  // namespace curlew
