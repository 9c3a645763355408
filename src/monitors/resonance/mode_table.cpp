#include "monitors/resonance/mode_table.hpp"

#include <fmt/format.h>

#include "monitors/monitor.hpp"

namespace curlew::monitors {
namespace {

/// ω U, for 1 J.
double reactive_power(const ModeRow& mode) { return two_pi * mode.heard.frequency; }
double r_over_q(const ModeRow& mode) { return std::norm(mode.figures.axis.voltage) / reactive_power(mode); }

results::Chart stems(const results::Dataset& result, const Band& band, const std::string& caption,
                     const results::Axis& axis, const std::string& column) {
  const results::ResultTable::Columns modes = result.table()->read({"frequency_Hz", column});
  return {caption,
          {"frequency", "Hz", band.low, band.high},
          axis,
          {{"", modes[0], modes[1], results::Series::Style::stems}}};
}

}  // namespace

config::Requirements ResonancesSettings::requirements(const std::string& name,
                                                      const config::RunSize& size) const {
  config::Requirements needs{.name = config::in_quotes(name),
                             .remedy = "a narrower band",
                             .results = {{name + ".csv"}},
                             .is_comparable = true,
                             .band = band};
  if (axis) needs.line = {axis->from, axis->to};
  if (saves_fields) needs.results.push_back({name + ".pvd", size.frame_bytes(2)});
  return needs;
}

void ModeTable::add(const std::string& unit, const std::string& name, bool is_compared,
                    std::function<double(const ModeRow&)> value) {
  columns_.push_back({results::unplotted(unit, name, is_compared), std::move(value)});
}

ModeTable::ModeTable(const ResonancesSettings& settings, const dg::Media& media, int port_count)
    : settings_(settings) {
  add("", "Q", media.has_losses() || !settings.finds_all, [](const ModeRow& mode) { return mode.quality; });
  // A trapped mode's Q is too sensitive to count as an amplitude.
  if (media.has_losses() && !media.is_open()) columns_.back().variable.measure = results::Measure::power;
  add("V/m", "amplitude", false, [](const ModeRow& mode) { return mode.heard.amplitude; });
  add("Hz", "fit_error_Hz", false, [](const ModeRow& mode) { return mode.heard.fit_error; });
  if (settings.axis) {
    add("Ω", "R_over_Q_ohm", true, r_over_q);
    add("Ω", "shunt_impedance_ohm", columns_.front().variable.is_compared,
        [](const ModeRow& mode) { return r_over_q(mode) * mode.quality; });
    add("V", "voltage_V", false, [](const ModeRow& mode) { return std::abs(mode.figures.axis.voltage); });
  }
  if (settings.asks_for_shapes()) {
    add("W", "wall_power_W", false, [](const ModeRow& mode) { return mode.figures.walls.power; });
    add("W", "medium_power_W", false, [](const ModeRow& mode) { return mode.figures.medium_power; });
    add("V/m", "peak_surface_E_V_per_m", true, [](const ModeRow& mode) { return mode.figures.walls.peak_e; });
    add("A/m", "peak_surface_H_A_per_m", true, [](const ModeRow& mode) { return mode.figures.walls.peak_h; });
  }
  if (settings.asks_for_shapes() || media.has_losses()) {
    add("", "Q_of_decay", false, [](const ModeRow& mode) { return mode.heard.quality; });
  }
  if (settings.asks_for_shapes()) {
    add("Ω", "G_ohm", false,
        [](const ModeRow& mode) { return 2 * reactive_power(mode) / mode.figures.walls.squared_current; });
  }
  if (settings.finds_all || media.is_open()) {
    add("", "Q_external", false,
        [](const ModeRow& mode) { return reactive_power(mode) / mode.figures.external_power(); });
  }
  for (int port = 0; port < port_count; ++port) {
    add("", fmt::format("Q_external{}", port + 1), false, [port](const ModeRow& mode) {
      return mode.figures.port_powers.empty() ? NAN : reactive_power(mode) / mode.figures.port_powers[port];
    });
  }
  if (settings.axis) add_figures_of_merit(*settings.axis);
  for (int axis = 0;
       axis < 3 && settings.asks_for_shapes() && media.has_walls_that(&dg::Boundary::is_periodic); ++axis) {
    add("m/s", fmt::format("group_velocity_{}_m_per_s", "xyz"[axis]), false,
        [axis](const ModeRow& mode) { return mode.figures.group_velocity[axis]; });
  }
}

void ModeTable::add_figures_of_merit(const BeamAxis& axis) {
  const auto gradient = [length = axis.active_length](const ModeRow& mode) {
    return std::abs(mode.figures.axis.voltage) / length;
  };
  add("Ω", "transverse_R_over_Q_ohm", true,
      [](const ModeRow& mode) { return std::pow(mode.figures.axis.kick, 2) / reactive_power(mode); });
  add("V/m", "gradient_V_per_m", false, gradient);
  add("", "peak_E_over_gradient", false,
      [=](const ModeRow& mode) { return mode.figures.walls.peak_e / gradient(mode); });
  add("T m/V", "peak_B_over_gradient_T_m_per_V", false,
      [=](const ModeRow& mode) { return si::mu0 * mode.figures.walls.peak_h / gradient(mode); });
  add("", "field_flatness", false, [](const ModeRow& mode) { return mode.figures.axis.flatness; });
}

results::Dataset ModeTable::dataset(const std::string& name) const {
  std::vector<results::Variable> variables(columns_.size());
  std::ranges::transform(columns_, variables.begin(), &Column::variable);
  const auto figures = [settings = settings_](const results::Dataset& own) {
    std::vector<results::Figure> all;
    if (!settings.finds_all) {
      all.emplace_back(stems(own, settings.band, "modes", {"amplitude", "V/m"}, "amplitude"));
    }
    if (settings.finds_all) {
      results::Chart counted = stems(own, settings.band, "modes", {"number"}, "amplitude");
      std::iota(counted.series[0].y.begin(), counted.series[0].y.end(), 1);
      all.emplace_back(counted);
    }
    if (settings.axis) {
      all.emplace_back(stems(own, settings.band, "R/Q", {"R/Q", "Ω"}, "R_over_Q_ohm"));
      all.emplace_back(stems(own, settings.band, "transverse R/Q", {"R/Q", "Ω"}, "transverse_R_over_Q_ohm"));
    }
    all.emplace_back(results::ValueTable{own.columns(), own.table()->read(own.columns())});
    if (settings.saves_fields) all.push_back(frames_dataset(own.name, false).figures().front());
    return all;
  };
  return {name, {results::frequency_axis}, variables, results::Dataset::Rows::modes, figures};
}

std::vector<double> ModeTable::row_of(const ModeRow& mode) const {
  std::vector<double> row(1 + columns_.size(), mode.heard.frequency);
  for (std::size_t i = 0; i < columns_.size(); ++i) row[i + 1] = columns_[i].value(mode);
  return row;
}

}  // namespace curlew::monitors
