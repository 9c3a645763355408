#include "monitors/resonance/resonance_report.hpp"

#include <fmt/format.h>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "monitors/monitor.hpp"
#include "parallel/gather.hpp"

namespace curlew::monitors {

ResonanceReport::ResonanceReport(std::string name, ResonancesSettings settings,
                                 const dg::Discretisation& space)
    : name_(std::move(name)),
      settings_(std::move(settings)),
      space_(space),
      meter_(space, settings_.axis, settings_.asks_for_shapes() ? symmetry_of(space) : dg::ModelSymmetry{}) {}

void ResonanceReport::advise(Log& log) const {
  if (constexpr double noticeable = 0.01; meter_.share_outside() > noticeable) {
    log.warn(fmt::format("{}: {:.0f}% of this line lies outside the mesh, where it finds no field.",
                         settings_.axis->origin.text, 100 * meter_.share_outside()));
  }
  if (settings_.axis && !space_.media.has_losses() && !space_.media.is_open()) {
    log.warn(fmt::format(
        R"(monitor "{}": nothing in this cavity has losses, so Q and the shunt impedance show only the scheme's own damping. Give the walls the type "impedance".)",
        name_));
  }
}

results::Dataset ResonanceReport::dataset() const {
  // Only a Q from the losses is free of the scheme's damping and of the fit's noise.
  const bool is_from_losses = space_.media.has_losses() && !space_.media.is_open();
  std::vector variables{results::unplotted("", "Q", true)
                            .measured_as(is_from_losses ? results::Measure::power : results::Measure::none),
                        results::unplotted("V/m", "amplitude"), results::unplotted("Hz", "fit_error_Hz")};
  if (settings_.axis) {
    variables.insert(variables.end(), {results::unplotted("Ω", "R_over_Q_ohm", true),
                                       results::unplotted("Ω", "shunt_impedance_ohm", true),
                                       results::unplotted("V", "voltage_V")});
  }
  if (settings_.asks_for_shapes()) {
    variables.insert(
        variables.end(),
        {results::unplotted("W", "wall_power_W"), results::unplotted("W", "medium_power_W"),
         results::unplotted("V/m", "peak_surface_E_V_per_m", true),
         results::unplotted("A/m", "peak_surface_H_A_per_m", true), results::unplotted("", "Q_of_decay")});
  }
  const auto figures = [band = settings_.band,
                        has_frames = settings_.saves_fields](const results::Dataset& own) {
    const results::ResultTable::Columns modes = own.table()->read({"frequency_Hz", "amplitude"});
    std::vector<results::Figure> all{
        results::Chart{"modes",
                       {"frequency", "Hz", band.low, band.high},
                       {"amplitude", "V/m"},
                       {{"", modes[0], modes[1], results::Series::Style::stems}}},
        results::ValueTable{own.columns(), own.table()->read(own.columns())}};
    if (has_frames) all.push_back(frames_dataset(own.name, false).figures().front());
    return all;
  };
  return {name_, {results::frequency_axis}, variables, results::Dataset::Rows::modes, figures};
}

void ResonanceReport::open(const std::filesystem::path& folder) {
  if (settings_.saves_fields) {
    frames_.emplace(folder, name_,
                    io::FieldArrays{{"_real", "_imag"},
                                    space_.scheme.precision == dg::Precision::float64,
                                    true,
                                    meter_.symmetry().mirrors},
                    space_);
  }
}

ResonanceReport::Mode ResonanceReport::examine(const signal::Resonance& heard,
                                               const std::vector<signal::Resonance>& all,
                                               const ModeShapes* shapes) {
  std::optional<ModeField> field = space_.ranks.make_together(
      [&] { return shapes != nullptr ? shapes->field_at(heard.frequency) : std::nullopt; });
  Mode mode{heard, field ? meter_.normalise(*field, heard.frequency) : std::nullopt};
  if (!mode.figures) return mode;

  // At low Q the perturbation formula Q = ωW / P fails, and numerical damping hardly affects the decay.
  constexpr double least_quality = 100;
  const double by_losses = two_pi * heard.frequency / (mode.figures->wall_power + mode.figures->medium_power);
  if (!space_.media.is_open() && std::isfinite(by_losses) && by_losses > least_quality) {
    mode.quality_by_losses = by_losses;
  }

  // Modes too close to separate give a mixture with about the right Q, but a wrong shape.
  const auto is_alike = [&](const signal::Resonance& other) {
    return shapes->confuses(heard.frequency, other.frequency);
  };
  if (std::count_if(all.begin(), all.end(), is_alike) > 1) mode.figures.reset();

  if (frames_ && mode.figures) {
    space_.ranks.together([&] {
      frames_->write(std::ssize(saved_), [&](mesh::LocalElement element, int part) {
        return (part == 0 ? field->real : field->imaginary)[element.value()];
      });
    });
    saved_.push_back(heard.frequency);
  }
  return mode;
}

std::vector<double> ResonanceReport::row_of(const Mode& mode) const {
  const ModeFigures figures = mode.figures.value_or(ModeFigures{});
  const double r_over_q = figures.voltage * figures.voltage / (two_pi * mode.heard.frequency);
  std::vector<double> row{mode.heard.frequency, mode.quality(), mode.heard.amplitude, mode.heard.fit_error};
  if (settings_.axis) row.insert(row.end(), {r_over_q, r_over_q * mode.quality(), figures.voltage});
  if (settings_.asks_for_shapes()) {
    row.insert(row.end(), {figures.wall_power, figures.medium_power, figures.peak_e, figures.peak_h,
                           mode.heard.quality});
  }
  return row;
}

void ResonanceReport::point_out_doubts(const std::vector<Mode>& modes, Log& log) const {
  // Each message has one placeholder for the number of such modes, and one for the first's frequency.
  const auto point_out = [&](const auto& applies, fmt::format_string<std::string, std::string> complaint) {
    const auto first = std::find_if(modes.begin(), modes.end(), applies);
    if (first == modes.end()) return;
    log.warn(fmt::format("monitor \"{}\"", name_) +
             fmt::format(complaint, counted(std::count_if(first, modes.end(), applies), "mode", "modes"),
                         format_quantity(first->heard.frequency, "Hz")));
  };
  const dg::Media& media = space_.media;
  const auto is_rough = [](const signal::Resonance& heard) {
    return 2 * heard.quality * heard.fit_error > 0.05 * heard.frequency;
  };
  const auto is_by_decay = [&](const Mode& mode) {
    return media.has_losses() && (media.is_open() || !(mode.figures || mode.quality_by_losses));
  };

  point_out([&](const Mode& mode) { return is_by_decay(mode) && is_rough(mode.heard); },
            " saw too little of the decay of {}, the first at {}: Q may be off by more than 5%, and may be "
            "far higher. A longer run would show it.");
  point_out(
      [&](const Mode& mode) { return !is_rough(mode.heard) && mode.quality() > 1.1 * mode.heard.quality; },
      ": the scheme's own damping adds over a tenth to the losses of {}, the first at {}. Q is taken from "
      "the losses and leaves it out, but the fields of this run fade too soon. A higher order has less.");
  point_out(
      [&](const Mode& mode) {
        return is_by_decay(mode) && !is_rough(mode.heard) && mode.heard.quality > 1000;
      },
      ": the Q of {}, the first at {}, is that of the decay, and is so high that the scheme's own damping "
      "may lower it. Compare with a higher order.");
  point_out([&](const Mode& mode) { return settings_.asks_for_shapes() && !mode.figures; },
            " could not draw out the fields of {}, the first at {}. They fade too soon or are too weak, or "
            "it takes a longer run to tell them from others.");
}

void ResonanceReport::write(const signal::Resonances& result, const ModeShapes* shapes,
                            results::Dataset& dataset, Log& log) {
  std::vector<Mode> modes;
  const std::vector<signal::Resonance> found = gathered(space_.ranks, result.found);
  modes.reserve(found.size());
  for (const signal::Resonance& heard : found) modes.push_back(examine(heard, found, shapes));
  if (frames_) frames_->publish(saved_);
  space_.ranks.on_root([&] {
    results::ResultTable& table = dataset.start_values();
    for (const Mode& mode : modes) table.add_row(row_of(mode));
  });

  const std::string band = fmt::format("from {} to {}", format_quantity(settings_.band.low, "Hz"),
                                       format_quantity(settings_.band.high, "Hz"));
  log.info(fmt::format("{}: {} {}", name_, counted(std::ssize(modes), "resonance", "resonances"), band));
  point_out_doubts(modes, log);
  if (const std::vector<double>& unresolved = result.unresolved_frequencies; !unresolved.empty()) {
    log.warn(
        fmt::format("monitor \"{}\" left out {} that it could not pin down, the first near {}. A longer run "
                    "would tell them apart.",
                    name_, counted(std::ssize(unresolved), "oscillation", "oscillations"),
                    format_quantity(unresolved.front(), "Hz")));
  } else if (modes.empty()) {
    log.warn(
        fmt::format("monitor \"{}\" heard nothing ring {}. Check the band and length_unit, and that the "
                    "source is not on a wall.",
                    name_, band));
  }
}

}  // namespace curlew::monitors
