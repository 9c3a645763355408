#include "monitors/radar/rcs_dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"

namespace curlew::monitors {
namespace {

/// `count` rows of the table, `stride` apart, along which one axis changes.
struct Cut {
  std::string caption;
  results::Axis axis;
  std::string column;
  std::size_t first, count, stride;
};

results::Chart chart_of(const Cut& cut, const results::ResultTable& table) {
  const results::ResultTable::Columns columns =
      table.read({cut.column, "rcs_vv_m2", "rcs_hh_m2", "rcs_hv_m2"});
  double peak = 0;
  for (std::size_t i = 0, row = cut.first; i < cut.count; ++i, row += cut.stride) {
    peak = std::max({peak, columns[1][row], columns[2][row]});
  }
  constexpr double floor = 1e-7;  // of the peak, so that round-off in hv does not set the scale
  results::Chart chart{cut.caption, cut.axis, {"radar cross-section", "dB m²"}, {{"vv"}, {"hh"}, {"hv"}}};
  for (auto column = columns.begin() + 1; results::Series & series : chart.series) {
    if (cut.count == 1) series.style = results::Series::Style::dots;
    for (std::size_t i = 0, row = cut.first; i < cut.count; ++i, row += cut.stride) {
      series.x.push_back(columns[0][row]);
      series.y.push_back(results::decibels(std::max((*column)[row], floor * peak)));
    }
    ++column;
  }
  return chart;
}

/// Along the angle that has more values, at the middle value of the other, for up to three frequencies.
std::vector<Cut> cuts_for(const std::vector<double>& hertz, const Aspects& aspects) {
  const std::size_t thetas = aspects.theta.size(), phis = aspects.phi.size();
  if (aspects.size() == 1) {
    return {{"monostatic RCS", {"frequency", "Hz"}, "frequency_Hz", 0, hertz.size(), 1}};
  }
  std::vector<Cut> cuts;
  for (const std::size_t i : std::set<std::size_t>{0, hertz.size() / 2, hertz.size() - 1}) {
    const auto caption = [&](const char* angle, double radians) {
      return fmt::format("monostatic RCS at {}, {} = {:g}°", format_quantity(hertz[i], "Hz"), angle,
                         in_degrees(radians));
    };
    const std::size_t first = i * thetas * phis;
    cuts.push_back(phis >= thetas ? Cut{caption("θ", aspects.theta[thetas / 2]),
                                        {"φ in degrees"},
                                        "phi_deg",
                                        first + thetas / 2 * phis,
                                        phis,
                                        1}
                                  : Cut{caption("φ", aspects.phi[phis / 2]),
                                        {"θ in degrees"},
                                        "theta_deg",
                                        first + phis / 2,
                                        thetas,
                                        phis});
  }
  return cuts;
}

}  // namespace

results::Dataset rcs_dataset(const std::string& name, const std::vector<double>& hertz,
                             const Aspects& aspects) {
  // In a plane of symmetry hv is only noise, so `curlew converge` leaves it out.
  results::Dataset result{
      name,
      {results::frequency_axis, results::unplotted("°", "theta_deg"), results::unplotted("°", "phi_deg")},
      {results::unplotted("m²", "rcs_vv_m2", true).measured_as(results::Measure::power),
       results::unplotted("m²", "rcs_hh_m2", true).measured_as(results::Measure::power),
       results::unplotted("m²", "rcs_hv_m2")}};
  result.own_figures = [cuts = cuts_for(hertz, aspects)](const results::Dataset& own) {
    std::vector<results::Figure> figures;
    figures.reserve(cuts.size());
    for (const Cut& cut : cuts) figures.emplace_back(chart_of(cut, *own.table()));
    return figures;
  };
  return result;
}

}  // namespace curlew::monitors
