#pragma once

#include <optional>

#include "io/tables/csv_writer.hpp"
#include "monitors/monitor.hpp"
#include "monitors/row_ring.hpp"

namespace curlew::monitors {

/// A monitor that writes a row of numbers at each instant that is due, summed over the ranks.
class TimeSeries : public Monitor {
 public:
  /// The requirements for a recipe. `columns` excludes the time.
  static std::function<config::Requirements(const config::RunSize&)> requirements(
      const MonitorSettings& settings, int columns, bool is_comparable = true);

  void plan(const TimeGrid& grid, Log& /*log*/) final { grid_ = grid; }
  void shorten(const TimeGrid& grid) final { grid_ = grid; }
  void open(const std::filesystem::path& folder) final;
  void observe(std::int64_t instant) final;
  void collect(std::int64_t instant) final;
  void serialize(const checkpoint::State& state, const Pause& pause) final;

 protected:
  /// The variables' columns follow that of the time.
  TimeSeries(const MonitorSettings& settings, std::vector<results::Variable> variables,
             const dg::Discretisation& space);

 private:
  /// Queues this rank's share of a row. A rank with none leaves it alone, at zero.
  virtual void measure(double seconds, double* row) const = 0;
  /// Turns the sum of the ranks' shares into the table's values, where those differ.
  virtual void complete(double /*seconds*/, std::span<double> /*row*/) const {}

  /// Starts the table, with any rows from a checkpoint of format 1, which stores them as numbers.
  void start_table(const std::vector<double>& rows);

  double interval_;
  parallel::Communicator ranks_;
  TimeGrid grid_{};
  RowRing rows_;
  std::optional<io::CsvWriter> file_;
  std::filesystem::path path_;
  std::optional<checkpoint::State> resumed_;  // held until `open`
};

}  // namespace curlew::monitors
