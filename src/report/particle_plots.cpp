#include <fmt/format.h>

#include <algorithm>

#include "core/constants.hpp"
#include "report/chart.hpp"
#include "report/plots.hpp"

namespace curlew {
namespace {

int bins_for(const std::vector<double>& values) {
  return values.size() < 200 ? 10 : values.size() < 1000 ? 20 : 40;
}

std::string plot_histogram(const std::string& caption, Axis axis, const std::string& items,
                           const std::vector<double>& values) {
  for (const double value : values) axis.include(value);
  if (axis.low > axis.high) return "";
  axis.round_off();
  return Chart{caption, axis, {items, "", 0, 1}, {histogram("", values, axis, bins_for(values))}}.figure();
}

std::string captioned(const std::string& caption, const ResultTable& table) {
  return caption + (table.bytes() > most_plotted_bytes ? ", of a sample" : "");
}

std::string plot_pulls(const ResultTable& table) {
  const std::vector<double> pulls = table.read({"pull"}, most_plotted_bytes)[0];
  if (pulls.empty()) return "";
  const auto count = static_cast<double>(pulls.size());
  double mean = 0, mean_square = 0;
  for (const double pull : pulls) {
    mean += pull / count;
    mean_square += pull * pull / count;
  }
  const Axis axis{"pull", "", -5, 5};
  const int bins = bins_for(pulls);
  Series normal{"normal, of width 1"};
  for (int i = -50; i <= 50; ++i) {
    normal.x.push_back(i / 10.0);
    normal.y.push_back(count * (axis.high - axis.low) / bins * std::exp(-i * i / 200.0) / std::sqrt(two_pi));
  }
  const std::string name =
      fmt::format("mean {:.2f}, width {:.2f}", mean, std::sqrt(mean_square - mean * mean));
  return Chart{captioned("pulls", table), axis, {"hits", ""}, {histogram(name, pulls, axis, bins), normal}}
      .figure();
}

}  // namespace

std::string plot_particles(const std::string& name, const std::filesystem::path& folder) {
  const ResultTable table(folder, name);
  const ResultTable::Columns ends =
      table.read({"x_m", "y_m", "z_m", "px_eV", "py_eV", "pz_eV"}, most_plotted_bytes);
  std::vector<double> momenta(ends[0].size());
  for (std::size_t i = 0; i < momenta.size(); ++i) {
    momenta[i] = std::hypot(ends[3][i], ends[4][i], ends[5][i]);
  }
  const auto ends_in = [&](const char* across, int x, const char* up, int y) {
    return Chart{captioned(fmt::format("where they end, in {} and {}", across, up), table),
                 {across, "m"},
                 {up, "m"},
                 {{"", ends[x], ends[y], Series::Style::dots}},
                 x == 0}
        .figure();
  };
  return ends_in("x", 0, "y", 1) + ends_in("z", 2, "x", 0) +
         plot_histogram(captioned("final momenta", table), {"momentum", "eV/c"}, "particles", momenta);
}

std::string plot_clusters(const std::string& name, const std::filesystem::path& folder) {
  const ResultTable means(folder, name + "_means");
  return plot_traces(means, {"mean dipole", "C m"}, {"dipole_x_C_m", "dipole_y_C_m", "dipole_z_C_m"}) +
         plot_traces(means, {"temperature", "K"}, {"temperature_K"});
}

std::string plot_fit(const std::string& name, const std::filesystem::path& folder) {
  const ResultTable table(folder, name);
  const ResultTable::Columns tracks =
      table.read({"best", "chi2", "dof", "px_eV", "py_eV", "pz_eV"}, most_plotted_bytes);
  std::vector<double> chi2, momenta;
  for (std::size_t i = 0; i < tracks[0].size(); ++i) {
    if (tracks[0][i] != 1) continue;
    chi2.push_back(tracks[1][i] / tracks[2][i]);
    momenta.push_back(std::hypot(tracks[3][i], tracks[4][i], tracks[5][i]));
  }
  return plot_pulls(ResultTable(folder, name + "_residuals")) +
         plot_histogram(captioned("χ² of the best hypothesis", table), {"χ² / dof", "", 0, 2}, "tracks",
                        chi2) +
         plot_histogram(captioned("fitted momenta", table), {"momentum", "eV/c"}, "tracks", momenta);
}

}  // namespace curlew
