#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "output/touchstone.hpp"
#include "report/chart.hpp"
#include "report/plots.hpp"
#include "report/tables.hpp"

namespace curlew {
namespace {

double decibels(double power) { return 10 * std::log10(power); }

std::string plot_columns(const ResultTable& table, const std::string& along, Chart chart,
                         const std::vector<std::string>& columns) {
  std::vector<std::string> present{along};
  std::copy_if(columns.begin(), columns.end(), std::back_inserter(present),
               [&](const std::string& column) { return table.has(column); });
  ResultTable::Columns values = table.read(present, most_plotted_bytes);
  if (table.bytes() > most_plotted_bytes) chart.caption += ", from a sample of the rows";

  if (constexpr double infrared = 1e13;
      along == "frequency_Hz" && !values[0].empty() && values[0][0] > infrared) {
    chart.x = {"wavelength in vacuum", "m"};
    for (double& place : values[0]) place = si::c0 / place;
  }
  for (std::size_t i = 1; i < present.size(); ++i) {
    const std::size_t unit = present[i].find('_', present[i].starts_with("dipole_") ? 7 : 0);
    chart.series.push_back({present[i].substr(0, unit), values[0], std::move(values[i])});
  }
  return chart.figure();
}

std::string plot_spectra(const ResultTable& table, const Axis& axis,
                         const std::vector<std::string>& columns) {
  return plot_columns(table, "frequency_Hz", {axis.quantity, {"frequency", "Hz"}, axis}, columns);
}

std::string plot_modes(const ResultTable& table, const Band& band) {
  const ResultTable::Columns modes = table.read({"frequency_Hz", "amplitude"});
  return Chart{"modes",
               {"frequency", "Hz", band.low, band.high},
               {"amplitude", "V/m"},
               {{"", modes[0], modes[1], Series::Style::stems}}}
             .figure() +
         table_of_columns(table.names(), table.read(table.names()));
}

/// One chart for each driven port.
std::string plot_network(const std::vector<NetworkPoint>& points, int ports) {
  constexpr double floor = -100;
  std::string figures;
  for (int driven = 0; driven < ports; ++driven) {
    Chart chart{fmt::format("port {} driven", driven + 1), {"frequency", "Hz"}, {"magnitude", "dB", 0, 0}};
    for (int entry = driven; entry < ports * ports; entry += ports) {
      Series& series = chart.series.emplace_back(Series{scattering_name(entry, ports)});
      for (const NetworkPoint& point : points) {
        series.x.push_back(point.hertz);
        series.y.push_back(std::max(decibels(std::norm(point.scattering[entry])), floor));
      }
    }
    if (ports == 1) chart.caption = "S11";
    figures += chart.figure();
  }
  return figures;
}

std::string plot_input_impedance(const ResultTable& table) {
  const ResultTable::Columns ohms = table.read({"frequency_Hz", "Z1_input_real_ohm", "Z1_input_imag_ohm"});
  return Chart{"input impedance at port 1",
               {"frequency", "Hz"},
               {"impedance", "Ω"},
               {{"resistance", ohms[0], ohms[1]}, {"reactance", ohms[0], ohms[2]}}}
      .figure();
}

/// Cuts through the three planes of the axes.
std::string plot_pattern(const ResultTable& table, double hertz) {
  const std::string measure = table.has("rcs_m2") ? "rcs_m2" : "directivity";
  std::map<double, double> xz, yz, xy;
  constexpr double round_off = 1e-12;
  table.for_each_row({"frequency_Hz", "theta_deg", "phi_deg", measure},
                     table.rows_around("frequency_Hz", hertz * (1 - round_off), hertz * (1 + round_off)),
                     [&](std::span<const double> row) {
                       if (std::abs(row[0] / hertz - 1) > round_off) return;
                       const double theta = row[1], phi = row[2], level = decibels(row[3]);
                       if (phi == 0 || phi == 180) xz[phi == 0 ? theta : 360 - theta] = level;
                       if (phi == 90 || phi == 270) yz[phi == 90 ? theta : 360 - theta] = level;
                       if (theta == 90) xy[90 - phi] = xy[phi == 0 ? -270 : 90 - phi] = level;
                     });
  const auto series = [](const char* name, const std::map<double, double>& cut) {
    Series own{name};
    for (const auto& [degrees, level] : cut) {
      own.x.push_back(degrees);
      own.y.push_back(level);
    }
    return own;
  };
  const std::string caption =
      fmt::format("{} at {}", measure == "rcs_m2" ? "radar cross-section (dB m²)" : "directivity (dBi)",
                  format_quantity(hertz, "Hz"));
  return polar_figure(caption, {series("φ = 0°", xz), series("φ = 90°", yz)},
                      {"+z", "+x, +y", "−z", "−x, −y"}) +
         polar_figure(caption + ", θ = 90°", {series("", xy)}, {"+y", "+x", "−y", "−x"});
}

/// At the lowest, the middle and the highest frequency.
std::string plot_patterns(const ResultTable& table, const std::vector<double>& hertz) {
  std::vector<double> chosen{hertz.front(), hertz[hertz.size() / 2], hertz.back()};
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  std::string figures;
  for (const double own : chosen) figures += plot_pattern(table, own);
  return figures;
}

struct Plotter {
  const std::string& name;
  int ports;
  const std::filesystem::path& folder;

  ResultTable table() const { return {folder, name}; }
  std::string frames() const {
    return paragraph(fmt::format("The frames are in {}.pvd, for ParaView.", name));
  }

  std::string operator()(const ProbeSettings& /*kind*/) const {
    return plot_traces(table(), {"E", "V/m"}, {"Ex_V_per_m", "Ey_V_per_m", "Ez_V_per_m"}) +
           plot_traces(table(), {"H", "A/m"}, {"Hx_A_per_m", "Hy_A_per_m", "Hz_A_per_m"});
  }
  std::string operator()(const EnergySettings& /*kind*/) const {
    return plot_traces(table(), {"energy", "J"}, {"field_J", "kinetic_J"});
  }
  std::string operator()(const CensusSettings& /*kind*/) const {
    return plot_traces(table(), {"particles", ""}, {"injected", "alive", "absorbed"});
  }
  std::string operator()(const FieldsSettings& /*kind*/) const { return frames(); }
  std::string operator()(const SpectrumSettings& /*kind*/) const { return frames(); }
  std::string operator()(const ResonancesSettings& kind) const {
    return plot_modes(table(), kind.band) + (kind.saves_fields ? frames() : "");
  }
  std::string operator()(const PowerSettings& /*kind*/) const {
    return plot_spectra(table(), {"power", "W"}, {"power_W"});
  }
  std::string operator()(const CrossSectionSettings& /*kind*/) const {
    return plot_spectra(table(), {"cross-section", "m²"},
                        {"extinction_m2", "scattering_m2", "absorption_m2"}) +
           plot_spectra(table(), {"backscatter", "m²"}, {"backscatter_m2"});
  }
  std::string operator()(const FarFieldSettings& kind) const {
    return plot_patterns(table(), kind.frequencies);
  }
  std::string operator()(const SParameterSettings& /*kind*/) const {
    return plot_network(read_touchstone(touchstone_path(folder, name, ports), ports), ports) +
           plot_input_impedance(table());
  }
};

}  // namespace

std::string plot_traces(const ResultTable& table, const Axis& axis, const std::vector<std::string>& columns) {
  return plot_columns(table, "time_s", {axis.quantity, {"time", "s"}, axis}, columns);
}

std::string plot_monitor(const MonitorSettings& monitor, int ports, bool has_finished,
                         const std::filesystem::path& folder) {
  const bool comes_at_the_end =
      monitor.part<SpectrumSettings>() != nullptr || monitor.part<ResonancesSettings>() != nullptr;
  return comes_at_the_end && !has_finished ? ""
                                           : std::visit(Plotter{monitor.name, ports, folder}, monitor.kind);
}

}  // namespace curlew
