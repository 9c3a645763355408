#pragma once

#include <deque>
#include <optional>

#include "monitors/monitor.hpp"
#include "output/csv_writer.hpp"

namespace curlew {

/// A monitor that writes a row of numbers at each instant that is due, summed over the ranks. The device
/// writes each row straight into pinned memory, and the host reads it long after.
class TimeSeries : public Monitor {
 public:
  void open(const std::filesystem::path& folder, const TimeGrid& grid) final;
  void observe(std::int64_t instant) final;
  void collect(std::int64_t instant) final;

 protected:
  /// `columns` follow that of the time.
  TimeSeries(const MonitorSettings& settings, std::vector<std::string> columns, const Discretisation& space);

 private:
  /// Queues this rank's share of a row. A rank with none leaves it alone, at zero.
  virtual void measure(double* row) const = 0;

  double* row(std::int64_t number) const;

  std::string name_;
  double interval_;
  std::vector<std::string> columns_;
  Communicator ranks_;
  TimeGrid grid_{};
  Buffer<double> ring_;
  std::int64_t rows_collected_ = 0;
  std::deque<std::int64_t> waiting_instants_;
  std::optional<CsvWriter> file_;
};

}  // namespace curlew
