#include "case/requirements.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/constants.hpp"
#include "core/descriptor.hpp"
#include "coupling/cluster_store.hpp"
#include "coupling/clusters.hpp"
#include "coupling/snapshots.hpp"
#include "element/node_counts.hpp"
#include "maxwell/capabilities.hpp"
#include "monitors/direction_grid.hpp"
#include "tally/tally_files.hpp"

namespace curlew {
namespace {

namespace fs = std::filesystem;

/// A number in a table, with its comma. One with all 17 digits takes a few more, and a zero takes two.
constexpr double bytes_per_number = 18;

double table_bytes(double rows, double columns) { return rows * columns * bytes_per_number; }

/// In a .vtp, each has its position and its number too.
double point_bytes(double points, double values_each) { return points * sizeof(double) * (4 + values_each); }

double rows_in(const fs::path& table) {
  std::error_code unknown;
  if (!fs::is_regular_file(table, unknown)) return 0;
  const Descriptor file(table, O_RDONLY);
  if (!file.is_open()) return 0;
  std::string head(1 << 16, 0);
  head.resize(file.read(0, head.data(), head.size()));
  return static_cast<double>(std::count(head.begin(), head.end(), '\n')) * static_cast<double>(file.size()) /
         std::max(1.0, static_cast<double>(head.size()));
}

class Forecast {
 public:
  Forecast(const CaseSettings& settings, const RunSize& size) : settings_(settings), size_(size) {}

  Requirements of_the_fields() const {
    return {.name = "the fields",
            .remedy = "a lower order, single precision or a coarser mesh",
            .checkpoint_bytes = nodes() * field_components * real_bytes(settings_.solver.precision)};
  }

  Requirements of(const MonitorSettings& monitor) const {
    return std::visit([&](const auto& kind) { return this->of(monitor, kind); }, monitor.kind);
  }

  Requirements of(const ParticleSettings& set, std::size_t number) const {
    const double count = number < size_.particles.size() ? size_.particles[number] : 0;
    const double table = table_bytes(count, 9);
    Requirements needs{quoted(set.name), "fewer particles", {{set.name + ".csv", table}}, table};
    if (set.has_trajectories) needs.results.push_back({set.name + ".vtp"});
    if (!settings_.mesh) return needs;  // they swim in rounds, so memory does not limit them

    needs.results.insert(needs.results.end(), {{set.name + "_hits.csv"}, {set.name + "_walls.vtp"}});
    needs.checkpoint_bytes = count * sizeof(MeshParticle);
    // All wait on the host for their start, and end there. The store sorts those in flight into a copy.
    needs.host_bytes = count * (sizeof(MeshParticle) + sizeof(ParticleRecord));
    // Of a current, no one knows how many are in flight at one time, but laying them out takes as much.
    (set.current ? needs.host_bytes : needs.device_bytes) += 2 * count * sizeof(MeshParticle);
    return needs;
  }

  Requirements of(const ClusterSettings& set) const {
    const auto count = static_cast<double>(set.count), sites = count * static_cast<double>(set.sites.size());
    const double site_bytes =
        settings_.solver.precision == Precision::float64 ? sizeof(Site<double>) : sizeof(Site<float>);
    const double state = count * sizeof(ClusterHead) + sites * site_bytes;
    const double rows = set.every ? instants(set.every) : 0, table = table_bytes(sites, 8);
    Requirements needs{
        .name = quoted(set.name),
        .remedy = rows > sites ? R"(a longer "every")" : "fewer clusters",
        .results = {{set.name + ".csv", table}, {set.name + "_means.csv", table_bytes(rows, 9)}},
        .checkpoint_bytes = state + table_bytes(rows, 9),
        .device_bytes = state + count * sizeof(ClusterReading),
        .host_bytes = state,
        .root_bytes = sites * sizeof(SiteRecord) + 2 * table};
    if (set.has_trajectories) needs.results.push_back({set.name + ".vtp"});
    return needs;
  }

  static Requirements of(const FitSettings& fit) {
    return {quoted(fit.name), "fewer tracks", {{fit.name + ".csv"}, {fit.name + "_residuals.csv"}}};
  }

  Requirements of(const TallySettings& tally) const {
    double cells = std::holds_alternative<SolverCells>(tally.cells) ? size_.elements : 0;
    const auto* const grid = std::get_if<GridEdges>(&tally.cells);
    if (grid != nullptr) {
      cells = 1;
      for (const std::vector<double>& edges : *grid) cells *= static_cast<double>(edges.size()) - 1;
    }
    const double bins = std::max(0.0, static_cast<double>(tally.energy_edges.size()) - 1);
    const double arrays = 2 * sizeof(double) * cells * (1 + bins);
    const std::vector<std::string> names = file_names_of(tally.name);
    // Most cells of a large tally hold zeros, which are short.
    Requirements needs{quoted(tally.name),
                       "fewer cells or bins",
                       {{names[0] + ".csv", table_bytes(cells, 4)},
                        {names[0] + (grid != nullptr ? ".vtr" : ".vtu"), arrays}},
                       arrays};
    if (bins > 0) needs.results.push_back({names[1] + ".csv", table_bytes(cells * bins, 5)});
    return needs;
  }

 private:
  static std::string quoted(const std::string& name) { return '"' + name + '"'; }

  double nodes() const { return size_.elements * nodes_per_element(settings_.solver.order); }

  /// Those that are due, if that is every so many seconds or else each step.
  double instants(const std::optional<double>& every) const {
    const double interval = std::max(every.value_or(0), size_.step);
    return 1 + (interval > 0 ? std::ceil(size_.duration / interval) : 0);
  }

  /// Each node has its position and its number, beside so many sets of fields.
  double frame_bytes(int sets) const {
    return nodes() * static_cast<double>(sizeof(Point) + sizeof(std::int32_t)) +
           nodes() * sets * field_components * real_bytes(settings_.solver.precision);
  }

  Requirements time_series(const MonitorSettings& monitor, double columns) const {
    const double bytes = table_bytes(instants(monitor.every), 1 + columns);
    return {quoted(monitor.name), R"(a longer "every")", {{monitor.name + ".csv", bytes}}, bytes};
  }

  static Requirements by_frequency(const MonitorSettings& monitor, std::vector<ResultFile> results) {
    return {quoted(monitor.name), "fewer frequencies", std::move(results)};
  }

  Requirements of(const MonitorSettings& monitor, const ProbeSettings& /*kind*/) const {
    return time_series(monitor, field_components);
  }
  Requirements of(const MonitorSettings& monitor, const EnergySettings& /*kind*/) const {
    return time_series(monitor, 1);
  }
  Requirements of(const MonitorSettings& monitor, const CensusSettings& /*kind*/) const {
    return time_series(monitor, 1);  // its counts are short
  }

  Requirements of(const MonitorSettings& monitor, const FieldsSettings& /*kind*/) const {
    const double frames = monitor.every ? instants(monitor.every) : 1;
    constexpr double index_bytes = 2000;
    Requirements needs{quoted(monitor.name),
                       R"(a longer "every")",
                       {{monitor.name + ".pvd", frames * (frame_bytes(1) + index_bytes)}}};
    if (settings_.particles.empty()) return needs;
    // Particles may start late or end early, so only those that fill the model are sure to be in a frame.
    double shown = 0;
    for (std::size_t set = 0; set < size_.particles.size(); ++set) {
      if (std::holds_alternative<Cloud>(settings_.particles[set].source)) shown += size_.particles[set];
    }
    needs.results.push_back({snapshots_name(monitor.name) + ".pvd",
                             frames * (point_bytes(std::min(shown, 1e6), 15) + index_bytes)});
    return needs;
  }

  Requirements of(const MonitorSettings& monitor, const ResonancesSettings& kind) const {
    Requirements needs{quoted(monitor.name), "a narrower band", {{monitor.name + ".csv"}}};
    if (kind.saves_fields) needs.results.push_back({monitor.name + ".pvd", frame_bytes(2)});
    return needs;
  }

  Requirements of(const MonitorSettings& monitor, const SpectrumSettings& kind) const {
    const auto frequencies = static_cast<double>(kind.frequencies.size());
    Requirements needs = by_frequency(monitor, {{monitor.name + ".pvd", frequencies * frame_bytes(2)}});
    needs.checkpoint_bytes = frequencies * nodes() * 2 * field_components * sizeof(double);
    return needs;
  }

  static Requirements of(const MonitorSettings& monitor, const SurfaceSpectrumSettings& /*kind*/) {
    return by_frequency(monitor, {{monitor.name + ".csv"}});
  }

  static Requirements of(const MonitorSettings& monitor, const FarFieldSettings& kind) {
    constexpr double coarsest = two_pi / 72;
    const DirectionGrid grid(static_cast<int>(std::lround(two_pi / 4 / kind.angle_step.value_or(coarsest))));
    const double rows = grid.size() * static_cast<double>(kind.frequencies.size());
    return by_frequency(monitor, {{monitor.name + ".csv", table_bytes(rows, 8)},
                                  {monitor.name + ".pvd", point_bytes(rows, 6)}});
  }

  Requirements of(const MonitorSettings& monitor, const SParameterSettings& /*kind*/) const {
    return by_frequency(
        monitor, {{monitor.name + ".csv"}, {fmt::format("{}.s{}p", monitor.name, settings_.ports.size())}});
  }

  const CaseSettings& settings_;
  const RunSize& size_;
};

}  // namespace

RunSize RunSize::of(const CaseSettings& settings) {
  RunSize size;
  if (!settings.mesh && !settings.clusters.empty()) {
    size.duration = settings.swim.end_time;
    if (settings.swim.has_fixed_time_step()) size.step = settings.swim.time_step.value();
  }
  const auto count_of = []<class Source>(const Source& source) {
    if constexpr (std::is_same_v<Source, fs::path>) {
      return rows_in(source);
    } else {
      return static_cast<double>(source.count);
    }
  };
  for (const ParticleSettings& set : settings.particles) {
    size.particles.push_back(std::visit(count_of, set.source));
  }
  return size;
}

Requirements requirements_of(const MonitorSettings& monitor, const CaseSettings& settings) {
  return Forecast(settings, {}).of(monitor);
}

std::vector<Requirements> requirements_of(const CaseSettings& settings, const RunSize& size) {
  const Forecast forecast(settings, size);
  std::vector<Requirements> all;
  if (settings.mesh) all.push_back(forecast.of_the_fields());
  for (const MonitorSettings& monitor : settings.monitors) all.push_back(forecast.of(monitor));
  for (std::size_t set = 0; set < settings.particles.size(); ++set) {
    all.push_back(forecast.of(settings.particles[set], set));
  }
  for (const ClusterSettings& set : settings.clusters) all.push_back(forecast.of(set));
  if (settings.fit) all.push_back(Forecast::of(*settings.fit));
  for (const TallySettings& tally : settings.tallies) all.push_back(forecast.of(tally));
  return all;
}

}  // namespace curlew
