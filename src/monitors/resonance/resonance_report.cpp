#include "monitors/resonance/resonance_report.hpp"

#include <fmt/format.h>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "monitors/resonance/close_modes.hpp"
#include "parallel/gather.hpp"

namespace curlew::monitors {
namespace {

/// Below this Q, the decay rate is exact, whereas the powers are those of a real frequency. The scheme's
/// damping is then too small to matter.
constexpr double least_quality_by_power = 100;

double quality_of(const signal::Resonance& heard, const ModeFigures& figures) {
  const double by_power = two_pi * heard.frequency / figures.total_power();
  return by_power > least_quality_by_power ? by_power : heard.quality;
}

}  // namespace

ResonanceReport::ResonanceReport(std::string name, ResonancesSettings settings, const Subject& subject)
    : name_(std::move(name)),
      settings_(std::move(settings)),
      space_(subject.space()),
      meter_(space_, settings_.axis, settings_.asks_for_shapes() ? symmetry_of(space_) : dg::ModelSymmetry{},
             subject.excitations.ports),
      table_(settings_, space_.media, static_cast<int>(subject.em.ports.size())),
      may_go_by_decay_(subject.started_in_format < 2) {}

void ResonanceReport::advise(Log& log) const {
  if (constexpr double noticeable = 0.01; meter_.share_outside() > noticeable) {
    log.warn(fmt::format("{}: {:.0f}% of this line lies outside the mesh, where it finds no field.",
                         settings_.axis->origin.text, 100 * meter_.share_outside()));
  }
  if (settings_.axis && !settings_.finds_all && !space_.media.has_losses() && !space_.media.is_open()) {
    log.warn(fmt::format(
        R"(monitor "{}": nothing in this cavity has losses, so Q and the shunt impedance show only the scheme's own damping. Give the walls the type "impedance".)",
        name_));
  }
  if (settings_.finds_all && meter_.symmetry().copies > 1) {
    log.info(name_ + ": only the modes with the symmetry of the mirror planes are found");
  }
}

void ResonanceReport::require_steps_that_follow(double step) const {
  if (2 * settings_.band.high * step <= 1) return;
  throw InputError(settings_.origin,
                   fmt::format("steps of {} cannot follow {}. Check the band's unit, and length_unit.",
                               format_quantity(step, "s"), format_quantity(settings_.band.high, "Hz")));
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

void ResonanceReport::save(const dg::PhasorField& field, double hertz) {
  if (!frames_) return;
  space_.ranks.together([&] {
    frames_->write(std::ssize(saved_), [&](mesh::LocalElement element, int part) {
      return (part == 0 ? field.real : field.imaginary)[element.value()];
    });
  });
  // ParaView tells the frames apart by their frequencies.
  constexpr double apart = 1 + 1e-9;
  saved_.push_back(saved_.empty() ? hertz : std::max(hertz, apart * saved_.back()));
}

ModeRow ResonanceReport::examine(const signal::Resonance& heard, const std::vector<signal::Resonance>& all,
                                 const ModeShapes* shapes) {
  std::optional<dg::PhasorField> field = space_.ranks.make_together(
      [&] { return shapes != nullptr ? shapes->field_at(heard.frequency) : std::nullopt; });
  const ModeFigures figures = field ? meter_.normalise(*field, heard.frequency) : ModeFigures{};
  if (!figures.is_balanced) {
    constexpr double most_quality_by_decay = 1000;
    const bool may_be_capped =
        space_.media.has_losses() && heard.quality > most_quality_by_decay && !may_go_by_decay_;
    return {heard, may_be_capped ? NAN : heard.quality};
  }
  const double quality = space_.media.has_losses() ? quality_of(heard, figures) : heard.quality;

  // Modes too close to separate give a mixture with about the right Q, but a wrong shape.
  const auto is_alike = [&](const signal::Resonance& other) {
    return shapes->confuses(heard.frequency, other.frequency);
  };
  if (std::ranges::count_if(all, is_alike) > 1) return {heard, quality};
  save(*field, heard.frequency);
  return {heard, quality, figures};
}

void ResonanceReport::point_out_doubts(const std::vector<ModeRow>& modes, Log& log) const {
  // Each message has one placeholder for the number of such modes, and one for the first's frequency.
  const auto point_out = [&](const auto& applies, fmt::format_string<std::string, std::string> complaint) {
    const auto first = std::find_if(modes.begin(), modes.end(), applies);
    if (first == modes.end()) return;
    log.warn(fmt::format("monitor \"{}\"", name_) +
             fmt::format(complaint, counted(std::count_if(first, modes.end(), applies), "mode", "modes"),
                         format_quantity(first->heard.frequency, "Hz")));
  };
  const auto is_rough = [](const ModeRow& mode) {
    return 2 * mode.heard.quality * mode.heard.fit_error > 0.05 * mode.heard.frequency;
  };
  const auto is_by_decay = [&](const ModeRow& mode) {
    return space_.media.has_losses() && mode.quality == mode.heard.quality;
  };

  point_out([&](const ModeRow& mode) { return is_by_decay(mode) && is_rough(mode); },
            " saw too little of the decay of {}, the first at {}: Q may be off by more than 5%, and may be "
            "far higher. A longer run would show it.");
  point_out(
      [&](const ModeRow& mode) { return !is_rough(mode) && mode.quality > 1.1 * mode.heard.quality; },
      ": the scheme's own damping adds over a tenth to the losses of {}, the first at {}. Q is taken from "
      "the losses and leaves it out, but the fields of this run fade too soon. A higher order has less.");
  point_out([](const ModeRow& mode) { return std::isnan(mode.quality); },
            " has no Q for {}, the first at {}, since that takes their fields, and the scheme's own damping "
            "may cap Q_of_decay. A longer run or a narrower band may give the fields. Without sources, the "
            "monitor finds them all.");
  point_out([&](const ModeRow& mode) { return settings_.asks_for_shapes() && !mode.figures.is_balanced; },
            " could not draw out the fields of {}, the first at {}. They fade too soon or are too weak, or "
            "it takes a longer run to tell them from others.");
}

std::string ResonanceReport::band_in_words() const {
  return fmt::format("from {} to {}", format_quantity(settings_.band.low, "Hz"),
                     format_quantity(settings_.band.high, "Hz"));
}

void ResonanceReport::publish(const std::vector<ModeRow>& modes, results::Dataset& dataset, Log& log) {
  if (frames_) frames_->publish(saved_);
  space_.ranks.on_root([&] {
    results::ResultTable& table = dataset.start_values();
    for (const ModeRow& mode : modes) table.add_row(table_.row_of(mode));
  });
  log.info(fmt::format("{}: {} {}", name_, counted(std::ssize(modes), "resonance", "resonances"),
                       band_in_words()));
}

void ResonanceReport::write_heard(const signal::Resonances& result, const ModeShapes* shapes,
                                  results::Dataset& dataset, Log& log) {
  std::vector<ModeRow> modes;
  const std::vector<signal::Resonance> found = gathered(space_.ranks, result.found);
  modes.reserve(found.size());
  for (const signal::Resonance& heard : found) modes.push_back(examine(heard, found, shapes));
  publish(modes, dataset, log);
  point_out_doubts(modes, log);
  if (const std::vector<double>& unresolved = result.unresolved_frequencies; !unresolved.empty()) {
    log.warn(fmt::format(
        "monitor \"{}\" {}left out {} that it could not pin down, the first near {}. A longer run "
        "would tell them apart. Without sources, the monitor finds every mode in its band.",
        name_, result.misses_strong_ones ? "has not converged: it " : "",
        counted(std::ssize(unresolved), "oscillation", "oscillations"),
        format_quantity(unresolved.front(), "Hz")));
  } else if (modes.empty()) {
    log.warn(
        fmt::format("monitor \"{}\" heard nothing ring {}. Check the band and length_unit, and that the "
                    "source is not on a wall.",
                    name_, band_in_words()));
  }
}

Sensitivity ResonanceReport::write_found(const std::vector<signal::Resonance>& found,
                                         const std::function<dg::PhasorField(std::size_t)>& field_of,
                                         results::Dataset& dataset, Log& log) {
  std::vector<ModeRow> modes;
  Sensitivity sensitivity;
  std::vector<Complex> rates;
  std::vector<std::vector<Complex>> currents;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const double hertz = found[i].frequency;
    dg::PhasorField field = space_.ranks.make_together([&] { return field_of(i); });
    const ModeFigures figures = meter_.normalise(field, hertz);
    // The PML and the ports' filters have modes of their own, which the model lacks.
    if (figures.share_in_pml > 0.5 || (space_.media.is_open() && !figures.is_balanced)) continue;
    modes.push_back({found[i], quality_of(found[i], figures), figures});
    save(field, hertz);
    sensitivity.hertz.push_back(hertz);
    sensitivity.contents.push_back(dg::ModalContent::of(field, hertz, space_));
    rates.push_back(two_pi * hertz * Complex(-0.5 / found[i].quality, 1));
    currents.push_back(space_.ranks.make_together([&] { return wall_currents(field, space_); }));
  }
  sensitivity.close_modes = close_modes_among(rates, currents, space_.ranks);
  publish(modes, dataset, log);
  if (modes.empty()) {
    log.warn(fmt::format("monitor \"{}\": the model has no mode {}. Check the band and length_unit.", name_,
                         band_in_words()));
  }
  return sensitivity;
}

}  // namespace curlew::monitors
