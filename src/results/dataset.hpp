#pragma once

#include "results/figure.hpp"
#include "results/result_table.hpp"

namespace curlew::results {

/// What a variable is to `[solver] accuracy`, which is a share of amplitudes.
enum class Measure { none, amplitude, power };

/// Columns that share a unit and a chart.
struct Variable {
  std::string label, unit;
  std::vector<std::string> columns;  ///< each is named with its unit, as "Ex_V_per_m" is
  /// The name of the vector or complex number that the columns are components of, or empty.
  std::string whole;
  bool is_plotted = true;  ///< as lines along the first axis
  bool is_compared = true;
  bool is_in_csv = true;
  Measure measure = Measure::none;

  Variable measured_as(Measure own) && {
    measure = own;
    return std::move(*this);
  }
};

/// A variable of one column, which only a result's own figures show.
inline Variable unplotted(const std::string& unit, const std::string& column, bool is_compared = false) {
  return {
      .label = column, .unit = unit, .columns = {column}, .is_plotted = false, .is_compared = is_compared};
}

inline const Variable time_axis{"time", "s", {"time_s"}};
inline const Variable frequency_axis{"frequency", "Hz", {"frequency_Hz"}};

/// One result of a run: its axes, its variables and their values, with hints for plots and comparisons. The
/// CSV files, the report, `curlew converge` and the API all work from this.
struct Dataset {
  /// How the rows of two runs are matched.
  enum class Rows { fixed, times, modes };

  std::string name;
  std::vector<Variable> axes, variables;
  Rows rows = Rows::fixed;
  /// Makes any figures beyond the variables' line charts.
  std::function<std::vector<Figure>(const Dataset&)> own_figures;
  bool grows_during_the_run = false;  ///< so that a run that has not finished has it too
  std::vector<std::string> index;     ///< the columns that tell the rows apart, if it has no axes

  /// Null for a result that streams to NAME.csv in the folder, and on all ranks but the first.
  std::shared_ptr<ResultTable> values;
  std::filesystem::path folder;

  std::vector<std::string> columns() const;
  /// Starts an empty table of values in memory.
  ResultTable& start_values() { return *(values = std::make_shared<ResultTable>(columns())); }
  /// Throws an InputError if its values are neither in memory nor in the folder.
  std::shared_ptr<const ResultTable> table() const;

  std::vector<Figure> figures() const;
  /// Writes the values that are in memory.
  void write_csv(const std::filesystem::path& to_folder) const;
};

/// A line for each of the variable's columns.
Chart line_chart(const ResultTable& table, const Variable& axis, const Variable& variable);

}  // namespace curlew::results
