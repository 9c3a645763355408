#include "app/bench/tally_benchmark.hpp"

#include <random>

#include "tally/scoring/tally.hpp"

namespace curlew::app {
namespace {

constexpr int segments_a_history = 4;

std::vector<tally::Segment> random_walks(int count, int seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform;
  std::vector<tally::Segment> segments(count);
  Point at{0.5, 0.5, 0.5};
  for (int i = 0; i < count; ++i) {
    segments[i] = {at,
                   {uniform(random), uniform(random), uniform(random)},
                   0.5 + uniform(random),
                   1e6,
                   i / segments_a_history,
                   1};
    at = segments[i].end;
  }
  return segments;
}

tally::GridEdges even_edges(int cells) {
  tally::GridEdges edges;
  for (std::vector<double>& own : edges) {
    for (int i = 0; i <= cells; ++i) own.push_back(static_cast<double>(i) / cells);
  }
  return edges;
}

}  // namespace

std::vector<TallyRate> time_tallies(dg::Precision precision, device::Device& device,
                                    const parallel::Communicator& ranks) {
  const bool is_gpu = device.backend() == device::Backend::cuda;
  const int count = is_gpu ? 1 << 22 : 1 << 14;
  const device::Buffer<tally::Segment> segments = ranks.make_together(
      [&] { return device::Buffer<tally::Segment>(device, random_walks(count, ranks.rank())); });
  std::vector<std::int64_t> starts;
  for (int start = 0; start <= count; start += segments_a_history) starts.push_back(start);

  const int side = is_gpu ? 56 : 20;
  std::vector<TallyRate> rates;
  tally::ScoringRoom room;
  for (const bool is_grid : {true, false}) {
    for (const bool has_errors : {false, true}) {
      tally::TallySettings settings{.cells = even_edges(100), .has_errors = has_errors};
      if (!is_grid)
        settings.cells = mesh::MeshSettings{mesh::Box{{{0, 0, 0}, {1, 1, 1}}, {side, side, side}}, {}};
      Log log;
      tally::Tally tally(settings, precision == dg::Precision::float64, room, device, ranks, log);
      // The first pass loads the kernels and takes the memory.
      ranks.together([&] { tally.add({segments.data(), starts}); });
      const double first_pass = tally.kernel_seconds();
      ranks.together([&] { tally.add({segments.data(), starts}); });
      const double crossings = static_cast<double>(tally.result({1, 1}, ranks).crossings) / 2;
      rates.push_back({is_grid ? "grid" : "tetrahedra", tally.cells().count(), precision, has_errors,
                       crossings / ranks.max(tally.kernel_seconds() - first_pass),
                       crossings / count / ranks.size()});
    }
  }
  return rates;
}

}  // namespace curlew::app
