#include "monitors/time/time_series.hpp"

#include <utility>

namespace curlew::monitors {

std::function<config::Requirements(const config::RunSize&)> TimeSeries::requirements(
    const MonitorSettings& settings, int columns, bool is_comparable) {
  return [=](const config::RunSize& size) {
    const double bytes = config::table_bytes(size.instants(settings.every), 1 + columns);
    return config::Requirements{.name = config::in_quotes(settings.name),
                                .remedy = R"(a longer "every")",
                                .results = {{settings.name + ".csv", bytes}},
                                .checkpoint_bytes = bytes,
                                .is_comparable = is_comparable};
  };
}

TimeSeries::TimeSeries(const MonitorSettings& settings, std::vector<results::Variable> variables,
                       const dg::Discretisation& space)
    : Monitor({.name = settings.name,
               .axes = {results::time_axis},
               .variables = std::move(variables),
               .rows = results::Dataset::Rows::times,
               .grows_during_the_run = true}),
      interval_(settings.every.value_or(0)),
      ranks_(space.ranks),
      rows_(space, static_cast<int>(result().columns().size()) - 1) {}

void TimeSeries::serialize(const checkpoint::State& state, const Pause& /*pause*/) {
  if (state.is_restoring()) {
    resumed_ = state;
  } else {
    state.file("table", path_);
  }
}

void TimeSeries::open(const std::filesystem::path& folder) {
  path_ = folder / (name() + ".csv");
  const std::optional<checkpoint::State> resumed = std::exchange(resumed_, std::nullopt);
  if (resumed && resumed->version() >= 2) {
    resumed->file("table", path_);
    return ranks_.on_root([&] { file_.emplace(path_); });
  }
  std::vector<double> rows;
  if (resumed) resumed->of_root("rows", rows);
  ranks_.on_root([&] { start_table(rows); });
}

void TimeSeries::start_table(const std::vector<double>& rows) {
  const std::vector<std::string> header = result().columns();
  file_.emplace(path_, header);
  for (std::size_t first = 0; first < rows.size(); first += header.size()) {
    file_->add_row(rows[first], std::span(rows).subspan(first + 1, header.size() - 1));
  }
}

void TimeSeries::observe(std::int64_t instant) {
  if (grid_.is_due(instant, interval_)) measure(grid_.time(instant), rows_.add(instant));
}

void TimeSeries::collect(std::int64_t instant) {
  rows_.collect(instant, [&](std::int64_t own, std::span<double> row) {
    complete(grid_.time(own), row);
    file_->add_row(grid_.time(own), row);
  });
  ranks_.on_root([&] { file_->flush(); });
}

}  // namespace curlew::monitors
