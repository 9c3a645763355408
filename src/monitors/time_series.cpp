#include "monitors/time_series.hpp"

#include <algorithm>

namespace curlew {

TimeSeries::TimeSeries(const MonitorSettings& settings, std::vector<std::string> columns,
                       const Discretisation& space)
    : name_(settings.name),
      interval_(settings.every.value_or(0)),
      columns_(std::move(columns)),
      ranks_(space.ranks),
      ring_(space.device, most_uncollected_instants * columns_.size(), Memory::pinned) {
  std::fill_n(ring_.data(), ring_.size(), 0.0);
}

double* TimeSeries::row(std::int64_t number) const {
  return ring_.data() + number % most_uncollected_instants * columns_.size();
}

void TimeSeries::open(const std::filesystem::path& folder, const TimeGrid& grid) {
  grid_ = grid;
  std::vector<std::string> header{"time_s"};
  header.insert(header.end(), columns_.begin(), columns_.end());
  ranks_.on_root([&] { file_.emplace(folder / (name_ + ".csv"), header); });
}

void TimeSeries::observe(std::int64_t instant) {
  if (!grid_.is_due(instant, interval_)) return;
  measure(row(rows_collected_ + std::ssize(waiting_instants_)));
  waiting_instants_.push_back(instant);
}

void TimeSeries::collect(std::int64_t instant) {
  std::vector<double> times;
  std::vector<double> values;
  for (; !waiting_instants_.empty() && waiting_instants_.front() <= instant; waiting_instants_.pop_front()) {
    times.push_back(grid_.time(waiting_instants_.front()));
    const double* const own = row(rows_collected_++);
    values.insert(values.end(), own, own + columns_.size());
  }
  if (times.empty()) return;

  ranks_.sum_to_root(values);
  ranks_.on_root([&] {
    for (std::size_t i = 0; i < times.size(); ++i) {
      file_->add_row(times[i], std::span(values).subspan(i * columns_.size(), columns_.size()));
    }
    file_->flush();
  });
}

}  // namespace curlew
