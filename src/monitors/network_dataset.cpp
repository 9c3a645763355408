#include "monitors/network_dataset.hpp"

#include <fmt/format.h>
#include "output/touchstone.hpp"

namespace curlew {
namespace {

std::vector<std::string> parts_of(const std::string& number, const std::string& unit = "") {
  return {number + "_real" + unit, number + "_imag" + unit};
}

Chart chart_of_drive(const ResultTable& table, int driven, int ports) {
  constexpr double floor = -100;
  Chart chart{ports == 1 ? "S11" : fmt::format("port {} driven", driven + 1),
              {"frequency", "Hz"},
              {"magnitude", "dB", 0, 0}};
  for (int entry = driven; entry < ports * ports; entry += ports) {
    Series& series =
        chart.series.emplace_back(Series{scattering_name(entry, ports), table.read({"frequency_Hz"})[0]});
    table.for_each_row(parts_of(series.name), table.all_rows(), [&](std::span<const double> s) {
      series.y.push_back(std::max(decibels(s[0] * s[0] + s[1] * s[1]), floor));
    });
  }
  return chart;
}

Chart input_impedance_chart(const ResultTable& table) {
  const ResultTable::Columns ohms = table.read({"frequency_Hz", "Z1_input_real_ohm", "Z1_input_imag_ohm"});
  return Chart{"input impedance at port 1",
               {"frequency", "Hz"},
               {"impedance", "Ω"},
               {{"resistance", ohms[0], ohms[1]}, {"reactance", ohms[0], ohms[2]}}};
}

}  // namespace

Dataset network_dataset(const std::string& name, int ports) {
  Dataset result{name, {frequency_axis}};
  for (int port = 1; port <= ports; ++port) {
    for (const char* what : {"input", "line"}) {
      const std::string label = fmt::format("Z{}_{}", port, what);
      result.variables.push_back({label, "Ω", parts_of(label, "_ohm"), label + "_ohm", false, false});
    }
  }
  for (int entry = 0; entry < ports * ports; ++entry) {
    const std::string label = scattering_name(entry, ports);
    result.variables.push_back({.label = label,
                                .columns = parts_of(label),
                                .whole = label,
                                .is_plotted = false,
                                .is_in_csv = false});
  }
  result.own_figures = [ports](const Dataset& own) {
    std::vector<Figure> figures(ports + 1, input_impedance_chart(*own.table()));
    for (int driven = 0; driven < ports; ++driven)
      figures[driven] = chart_of_drive(*own.table(), driven, ports);
    return figures;
  };
  return result;
}

}  // namespace curlew
