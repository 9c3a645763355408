#include "monitors/surface/far_field_dataset.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace curlew::monitors {
namespace {

/// Adds the pattern's cuts in the xz, yz and xy planes.
void add_pattern_cuts(const results::ResultTable& table, double hertz,
                      std::vector<results::Figure>& figures) {
  const std::string measure = table.has("rcs_m2") ? "rcs_m2" : "directivity";
  std::map<double, double> xz, yz, xy;
  constexpr double round_off = 1e-12;
  table.for_each_row({"frequency_Hz", "theta_deg", "phi_deg", measure},
                     table.rows_around("frequency_Hz", hertz * (1 - round_off), hertz * (1 + round_off)),
                     [&](std::span<const double> row) {
                       if (std::abs(row[0] / hertz - 1) > round_off) return;
                       const double theta = row[1], phi = row[2], level = results::decibels(row[3]);
                       if (phi == 0 || phi == 180) xz[phi == 0 ? theta : 360 - theta] = level;
                       if (phi == 90 || phi == 270) yz[phi == 90 ? theta : 360 - theta] = level;
                       if (theta == 90) xy[90 - phi] = xy[phi == 0 ? -270 : 90 - phi] = level;
                     });
  const auto series = [](const char* name, const std::map<double, double>& cut) {
    results::Series own{name};
    for (const auto& [degrees, level] : cut) {
      own.x.push_back(degrees);
      own.y.push_back(level);
    }
    return own;
  };
  const std::string caption =
      fmt::format("{} at {}", measure == "rcs_m2" ? "radar cross-section (dB m²)" : "directivity (dBi)",
                  format_quantity(hertz, "Hz"));
  figures.emplace_back(results::PolarChart{
      caption, {series("φ = 0°", xz), series("φ = 90°", yz)}, {"+z", "+x, +y", "−z", "−x, −y"}});
  figures.emplace_back(
      results::PolarChart{caption + ", θ = 90°", {series("", xy)}, {"+y", "+x", "−y", "−x"}});
}

}  // namespace

results::Dataset far_field_dataset(const std::string& name, const std::vector<double>& hertz,
                                   const em::Excitations& excitations) {
  results::Dataset result{
      name,
      {results::frequency_axis, results::unplotted("°", "theta_deg"), results::unplotted("°", "phi_deg")}};
  std::vector<results::Variable>& variables = result.variables;
  for (const char* part : {"Etheta_real_V", "Etheta_imag_V", "Ephi_real_V", "Ephi_imag_V"}) {
    variables.push_back(results::unplotted("V", part));
  }
  variables.push_back(results::unplotted("", "directivity", true).measured_as(results::Measure::power));
  if (excitations.tfsf) {
    variables.push_back(results::unplotted("m²", "rcs_m2", true).measured_as(results::Measure::power));
  } else {
    variables.push_back(results::unplotted("", "gain", true).measured_as(results::Measure::power));
    if (excitations.drives_ports_alone()) variables.push_back(results::unplotted("", "realised_gain", true));
    variables.push_back(results::unplotted("", "radiation_efficiency", true));
  }
  result.own_figures =
      [shown = std::set{hertz.front(), hertz[hertz.size() / 2], hertz.back()}](const results::Dataset& own) {
        std::vector<results::Figure> figures;
        for (const double frequency : shown) add_pattern_cuts(*own.table(), frequency, figures);
        return figures;
      };
  return result;
}

}  // namespace curlew::monitors
