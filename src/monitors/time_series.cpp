#include "monitors/time_series.hpp"

namespace curlew {

TimeSeries::TimeSeries(const MonitorSettings& settings, std::vector<std::string> columns,
                       const Discretisation& space)
    : name_(settings.name),
      interval_(settings.every.value_or(0)),
      columns_(std::move(columns)),
      ranks_(space.ranks),
      rows_(space, static_cast<int>(columns_.size())) {}

void TimeSeries::open(const std::filesystem::path& folder) {
  std::vector<std::string> header{"time_s"};
  header.insert(header.end(), columns_.begin(), columns_.end());
  ranks_.on_root([&] {
    file_.emplace(folder / (name_ + ".csv"), header);
    for (auto row = written_.begin(); row != written_.end(); row += std::ssize(header)) {
      file_->add_row(*row, std::vector(row + 1, row + std::ssize(header)));
    }
  });
}

void TimeSeries::observe(std::int64_t instant) {
  if (grid_.is_due(instant, interval_)) measure(rows_.add(instant));
}

void TimeSeries::collect(std::int64_t instant) {
  rows_.collect(instant, [&](std::int64_t own, std::span<const double> row) {
    file_->add_row(grid_.time(own), row);
    written_.push_back(grid_.time(own));
    written_.insert(written_.end(), row.begin(), row.end());
  });
  ranks_.on_root([&] { file_->flush(); });
}

}  // namespace curlew
