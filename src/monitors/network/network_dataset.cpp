#include "monitors/network/network_dataset.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/constants.hpp"

namespace curlew::monitors {
namespace {

bool is_among(int port, const std::vector<int>& driven) {
  return std::ranges::find(driven, port) != driven.end();
}

std::vector<std::string> parts_of(const std::string& number, const std::string& unit = "") {
  return {number + "_real" + unit, number + "_imag" + unit};
}

/// A caption for each column of S. Where ports have several modes, a column's number is not its port's.
std::vector<std::string> drives_of(const NetworkLayout& layout) {
  std::vector<std::string> drives(layout.size());
  for (int column = 0, port = 0, mode = 0; column < layout.size(); ++column) {
    const em::Port* own = layout.listed[column].port;
    mode = column > 0 && layout.listed[column - 1].port == own ? mode + 1 : 1;
    port += mode == 1 ? 1 : 0;
    const bool has_several = std::ranges::count(layout.listed, own, &em::NumberedLine::port) > 1;
    drives[column] = fmt::format("port {}{} driven", port, has_several ? fmt::format(", mode {}", mode) : "");
  }
  return drives;
}

results::Chart chart_of_drive(const results::ResultTable& table, int driven,
                              const std::vector<std::string>& drives) {
  constexpr double floor = -100;
  const int ports = static_cast<int>(drives.size());
  results::Chart chart{ports == 1 ? "S11" : drives[driven], {"frequency", "Hz"}, {"magnitude", "dB", 0, 0}};
  for (int entry = driven; entry < ports * ports; entry += ports) {
    results::Series& series = chart.series.emplace_back(
        results::Series{io::scattering_name(entry, ports), table.read({"frequency_Hz"})[0]});
    table.for_each_row(parts_of(series.name), table.all_rows(), [&](std::span<const double> s) {
      series.y.push_back(std::max(results::decibels(s[0] * s[0] + s[1] * s[1]), floor));
    });
  }
  return chart;
}

/// The phase of each entry in a driven port's column, and the group delay of those that transmit.
std::array<results::Chart, 2> phase_charts(const results::ResultTable& table, int driven,
                                           const std::vector<std::string>& drives) {
  const int ports = static_cast<int>(drives.size());
  const std::string of_port = ports == 1 ? "" : ", " + drives[driven];
  results::Chart phases{"phase" + of_port, {"frequency", "Hz"}, {"phase", "°"}};
  results::Chart delays{"group delay" + of_port, {"frequency", "Hz"}, {"group delay", "s"}};
  const std::vector<double> hertz = table.read({"frequency_Hz"})[0];
  for (int entry = driven; entry < ports * ports; entry += ports) {
    const std::string name = io::scattering_name(entry, ports);
    results::Series phase{name, hertz}, delay{name};
    const results::ResultTable::Columns parts = table.read(parts_of(phase.name));
    const auto at = [&](std::size_t i) { return Complex(parts[0][i], parts[1][i]); };
    for (std::size_t i = 0; i < hertz.size(); ++i) {
      phase.y.push_back(360 / two_pi * std::arg(at(i)));
      if (i == 0) continue;
      // Near a null the phase jumps, and a sparse sweep cannot tell how often it has turned.
      const double turn = std::arg(at(i) / at(i - 1));
      const bool is_known = std::abs(turn) < 1.5 && std::abs(at(i)) > 1e-3;
      delay.x.push_back((hertz[i] + hertz[i - 1]) / 2);
      delay.y.push_back(is_known ? -turn / (two_pi * (hertz[i] - hertz[i - 1])) : NAN);
    }
    phases.series.push_back(std::move(phase));
    if (ports == 1 || entry / ports != driven) delays.series.push_back(std::move(delay));
  }
  return {phases, delays};
}

results::SmithChart smith_chart(const results::ResultTable& table, const std::vector<int>& driven,
                                int ports) {
  results::SmithChart chart{"Smith chart, from the dot at the lowest frequency"};
  for (const int port : driven) {
    const std::string name = io::scattering_name(port * ports + port, ports);
    const results::ResultTable::Columns parts = table.read(parts_of(name));
    chart.series.push_back({name, parts[0], parts[1]});
  }
  return chart;
}

results::Chart input_impedance_chart(const results::ResultTable& table, int port) {
  std::vector<std::string> columns = parts_of(fmt::format("Z{}_input", port + 1), "_ohm");
  columns.emplace_back("frequency_Hz");
  const results::ResultTable::Columns ohms = table.read(columns);
  return results::Chart{fmt::format("input impedance at port {}", port + 1),
                        {"frequency", "Hz"},
                        {"impedance", "Ω"},
                        {{"resistance", ohms[2], ohms[0]}, {"reactance", ohms[2], ohms[1]}}};
}

results::Chart line_impedance_chart(const results::ResultTable& table, int ports) {
  results::Variable ohms{"line impedance", "Ω"};
  for (int port = 1; port <= ports; ++port) ohms.columns.push_back(fmt::format("Z{}_line_real_ohm", port));
  return line_chart(table, results::frequency_axis, ohms);
}

void add_line_variables(const NetworkLayout& layout, std::vector<results::Variable>& variables) {
  std::array all{
      results::Variable{.label = "effective permittivity", .is_compared = false},
      results::Variable{.label = "attenuation", .unit = "dB/m", .is_plotted = false, .is_compared = false},
      results::Variable{.label = "share of the power that leaves in unlisted modes", .is_compared = false}};
  for (int port = 0; port < layout.size(); ++port) {
    if (layout.listed[port].port->settings().is_lumped()) continue;
    const em::ModeTable& mode = layout.listed[port].line->table();
    const Complex gamma = mode.propagation(mode.hertz.back());
    all[1].is_plotted = all[1].is_plotted || gamma.real() > 1e-9 * gamma.imag();
    all[0].columns.push_back(fmt::format("effective_permittivity{}", port + 1));
    all[1].columns.push_back(fmt::format("attenuation{}_dB_per_m", port + 1));
  }
  for (const int port : layout.unlisted.empty() ? std::vector<int>{} : layout.driven) {
    all[2].columns.push_back(fmt::format("unlisted_power{}", port + 1));
  }
  std::ranges::copy_if(all, std::back_inserter(variables),
                       [](const results::Variable& each) { return !each.columns.empty(); });
}

}  // namespace

NetworkLayout::NetworkLayout(const std::vector<em::Port>& ports, std::vector<int> own_driven)
    : driven(std::move(own_driven)) {
  for (const em::NumberedLine& each : em::numbered_lines(ports)) {
    if (!each.port->settings().circuit) (each.line->is_listed() ? listed : unlisted).push_back(each);
  }
}

results::Dataset network_dataset(const std::string& name, const NetworkLayout& layout,
                                 std::vector<results::Figure> pictures) {
  const int ports = layout.size();
  const std::vector<int>& driven = layout.driven;
  results::Dataset result{name, {results::frequency_axis}};
  const auto add_impedance = [&](int port, const char* what) {
    const std::string label = fmt::format("Z{}_{}", port + 1, what);
    result.variables.push_back({label, "Ω", parts_of(label, "_ohm"), label + "_ohm", false, false});
  };
  for (int port = 0; port < ports; ++port) {
    if (is_among(port, driven)) add_impedance(port, "input");
    add_impedance(port, "line");
  }
  for (int entry = 0; entry < ports * ports; ++entry) {
    if (!is_among(entry % ports, driven)) continue;
    const std::string label = io::scattering_name(entry, ports);
    result.variables.push_back({.label = label,
                                .columns = parts_of(label),
                                .whole = label,
                                .is_plotted = false,
                                .is_in_csv = std::ssize(driven) < ports,
                                .measure = results::Measure::amplitude});
  }
  add_line_variables(layout, result.variables);
  result.own_figures = [ports, driven, drives = drives_of(layout),
                        pictures = std::move(pictures)](const results::Dataset& own) {
    std::vector<results::Figure> figures;
    figures.reserve(driven.size() + 1);
    for (const int port : driven) figures.emplace_back(chart_of_drive(*own.table(), port, drives));
    figures.emplace_back(input_impedance_chart(*own.table(), driven.front()));
    if (!pictures.empty()) figures.emplace_back(line_impedance_chart(*own.table(), ports));
    figures.emplace_back(smith_chart(*own.table(), driven, ports));
    std::ranges::copy(phase_charts(*own.table(), driven.front(), drives), std::back_inserter(figures));
    figures.insert(figures.end(), pictures.begin(), pictures.end());
    return figures;
  };
  return result;
}

std::vector<double> network_row(const io::NetworkPoint& point, const NetworkLayout& layout,
                                const std::vector<double>& unlisted_powers) {
  const int ports = layout.size();
  const std::vector<int>& driven = layout.driven;
  std::vector<double> row{point.hertz};
  const auto add = [&](Complex value) { row.insert(row.end(), {value.real(), value.imag()}); };
  for (int port = 0; port < ports; ++port) {
    const Complex reflection = point.scattering[port * ports + port];
    if (is_among(port, driven)) add(point.impedances[port] * (1.0 + reflection) / (1.0 - reflection));
    add(layout.listed[port].line->line_impedance(point.hertz));
  }
  for (int entry = 0; entry < ports * ports; ++entry) {
    if (is_among(entry % ports, driven)) add(point.scattering[entry]);
  }
  for (const bool is_attenuation : {false, true}) {
    for (int port = 0; port < ports; ++port) {
      if (layout.listed[port].port->settings().is_lumped()) continue;
      const Complex gamma = point.propagations[port];
      row.push_back(is_attenuation ? 20 * std::numbers::log10e * gamma.real()
                                   : std::pow(gamma.imag() * si::c0 / (two_pi * point.hertz), 2));
    }
  }
  if (!layout.unlisted.empty()) row.insert(row.end(), unlisted_powers.begin(), unlisted_powers.end());
  return row;
}

}  // namespace curlew::monitors
