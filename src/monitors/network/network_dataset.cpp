#include "monitors/network/network_dataset.hpp"

#include <fmt/format.h>

#include "io/tables/touchstone.hpp"

namespace curlew::monitors {
namespace {

std::vector<std::string> parts_of(const std::string& number, const std::string& unit = "") {
  return {number + "_real" + unit, number + "_imag" + unit};
}

results::Chart chart_of_drive(const results::ResultTable& table, int driven, int ports) {
  constexpr double floor = -100;
  results::Chart chart{ports == 1 ? "S11" : fmt::format("port {} driven", driven + 1),
                       {"frequency", "Hz"},
                       {"magnitude", "dB", 0, 0}};
  for (int entry = driven; entry < ports * ports; entry += ports) {
    results::Series& series = chart.series.emplace_back(
        results::Series{io::scattering_name(entry, ports), table.read({"frequency_Hz"})[0]});
    table.for_each_row(parts_of(series.name), table.all_rows(), [&](std::span<const double> s) {
      series.y.push_back(std::max(results::decibels(s[0] * s[0] + s[1] * s[1]), floor));
    });
  }
  return chart;
}

results::Chart input_impedance_chart(const results::ResultTable& table) {
  const results::ResultTable::Columns ohms =
      table.read({"frequency_Hz", "Z1_input_real_ohm", "Z1_input_imag_ohm"});
  return results::Chart{"input impedance at port 1",
                        {"frequency", "Hz"},
                        {"impedance", "Ω"},
                        {{"resistance", ohms[0], ohms[1]}, {"reactance", ohms[0], ohms[2]}}};
}

}  // namespace

results::Dataset network_dataset(const std::string& name, int ports) {
  results::Dataset result{name, {results::frequency_axis}};
  for (int port = 1; port <= ports; ++port) {
    for (const char* what : {"input", "line"}) {
      const std::string label = fmt::format("Z{}_{}", port, what);
      result.variables.push_back({label, "Ω", parts_of(label, "_ohm"), label + "_ohm", false, false});
    }
  }
  for (int entry = 0; entry < ports * ports; ++entry) {
    const std::string label = io::scattering_name(entry, ports);
    result.variables.push_back({.label = label,
                                .columns = parts_of(label),
                                .whole = label,
                                .is_plotted = false,
                                .is_in_csv = false});
  }
  result.own_figures = [ports](const results::Dataset& own) {
    std::vector<results::Figure> figures(ports + 1, input_impedance_chart(*own.table()));
    for (int driven = 0; driven < ports; ++driven)
      figures[driven] = chart_of_drive(*own.table(), driven, ports);
    return figures;
  };
  return result;
}

}  // namespace curlew::monitors
