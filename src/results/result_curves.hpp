// A run's results as numbers that can be compared with those of another run of the case.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "results/dataset.hpp"
#include "results/result_table.hpp"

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

}  // namespace curlew::results
