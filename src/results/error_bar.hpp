#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "results/result_curves.hpp"

namespace curlew::results {

/// How one quantity converges as the order rises. All numbers are in the quantity's unit.
struct ErrorBar {
  std::string result, quantity;
  std::optional<double> mode_frequency;
  double value;                 ///< at the highest order; for a curve, its peak
  std::vector<double> changes;  ///< from each order to the next
  double error;                 ///< estimated at the highest order; NaN if the changes do not fall
};

/// Extrapolates the error from two or more changes between orders. A change below `noise` need not fall.
double remaining_error(std::span<const int> orders, std::span<const double> changes, double noise);

/// `runs` has the curves of each order.
std::vector<ErrorBar> error_bars(std::span<const int> orders,
                                 const std::vector<std::vector<ResultCurve>>& runs);

}  // namespace curlew::results
