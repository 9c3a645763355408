// Compares the results of one case at several orders.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "results/dataset.hpp"

namespace curlew::results {

/// A quantity in each row of a result. A vector or a complex one has several components.
struct ResultCurve {
  using Rows = Dataset::Rows;

  std::string result, quantity;
  ResultTable::Columns components;
  Rows rows = Rows::fixed;
  std::vector<double> places;  ///< the times, or the modes' frequencies

  std::size_t size() const { return components[0].size(); }
  /// The largest magnitude.
  double peak() const;
  /// The largest magnitude of the difference, at the other's times or for its modes. NaN if nothing compares.
  double distance_to(const ResultCurve& other) const;
  /// The mode nearest to this frequency, or an empty curve if none is within a few per cent.
  ResultCurve mode_at(double hertz) const;
};

/// The curves of the variables with `is_compared`, in the same order for each run of a case.
std::vector<ResultCurve> curves_of(const std::vector<Dataset>& results);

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
