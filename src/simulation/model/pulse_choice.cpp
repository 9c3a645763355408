#include "simulation/model/pulse_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "em/sources/model_terms.hpp"
#include "signal/pulse_design.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/advice.hpp"
#include "simulation/model/propagation.hpp"

namespace curlew::simulation {
namespace {

using signal::Pulse;
using signal::PulseSpecification;

// The levels of stopbands. Waves at a driven mode's cutoff ring as a power of t, which no few poles describe.
// Other modes and resonances are reached only by scattering, and the rest does not ring at all.
constexpr double at_a_cutoff = 1e-4, where_it_may_ring = 1e-2, where_it_is_useless = 0.1;

void avoid_cutoffs(const FieldModel& model, PulseSpecification& wanted) {
  for (const Cutoff& cutoff : cutoffs_of(model.solver->space(), model.excitations->ports, wanted.passband)) {
    wanted.stopbands.push_back(
        {cutoff.hertz, cutoff.is_driven ? at_a_cutoff : where_it_may_ring, cutoff.name});
  }
}

/// The first frequency, on the way from `edge` to `end`, at which a medium of low loss has half the
/// permittivity. Beyond it lie the slow waves and plasmons around ε = 0.
std::optional<double> approach_to_zero(const dg::Material& material, double edge, double end) {
  const auto permittivity = [&](double hertz) {
    return material.permittivity.least() + material.susceptibility(hertz);
  };
  constexpr int samples = 500;
  constexpr double most_loss_tangent = 0.5;
  for (int i = 1; i <= samples; ++i) {
    const double hertz = edge * std::pow(end / edge, 1.0 * i / samples);
    const Complex own = permittivity(hertz);
    if (own.real() / permittivity(edge).real() < 0.5 &&
        -own.imag() < most_loss_tangent * std::abs(own.real())) {
      return hertz;
    }
  }
  return std::nullopt;
}

/// A fit says nothing about its medium outside the band, so it is judged by its poles like any other.
void avoid_resonant_media(const dg::Media& media, PulseSpecification& wanted) {
  const Band& band = wanted.passband;
  const auto avoid = [&](std::optional<double> hertz) {
    if (hertz && !band.contains(*hertz)) {
      wanted.stopbands.push_back({*hertz, where_it_may_ring, "a medium's resonance"});
    }
  };
  for (const dg::MaterialSettings& each : media.materials()) {
    if (!each.material.is_dispersive()) continue;
    constexpr double reach = 10;
    for (const signal::Pole& pole : each.material.poles) {
      if (rings(pole)) avoid(pole.resonance / two_pi);
    }
    avoid(approach_to_zero(each.material, band.low, band.low / reach));
    avoid(approach_to_zero(each.material, band.high, band.high * reach));
  }
}

/// The scheme only damps what it cannot resolve, but the steps must sample the whole pulse.
void stay_resolved(const FieldModel& model, PulseSpecification& wanted) {
  constexpr double fewest_points = 2.5, reach = 4;
  const double top = wanted.passband.high;
  for (const Resolution::Worst& worst : resolution_over({top, reach * top}, model.solver->space())) {
    if (worst.points_per_wavelength >= fewest_points) continue;
    wanted.stopbands.push_back({worst.frequency, where_it_is_useless, "the mesh's resolution"});
    break;
  }
  const auto is_sampled = [step = model.limit.seconds](const Pulse& pulse) {
    return 2 * pulse.highest_frequency() * step <= 1;
  };
  wanted.conditions.push_back({is_sampled, "the time step"});
}

/// A shorter pulse saves little once the waves' transit takes longer, and each resonance that it excites
/// makes the ring-down harder to fit.
void keep_worthwhile(const FieldModel& model, const Pulse& given, PulseSpecification& wanted) {
  const dg::Discretisation& space = model.solver->space();

  const double transit = transit_time(space, model.excitations->ports, wanted.passband);
  wanted.conditions.push_back(
      {[=](const Pulse& pulse) { return pulse.duration() >= transit; }, "the waves' transit time"});

  constexpr double few_modes = 20;
  const ModeDensity density(space, wanted.passband.centre());
  const double most_modes = std::max(few_modes, density.modes_in(given.strong_band()));
  wanted.conditions.push_back(
      {[=](const Pulse& pulse) { return density.modes_in(pulse.strong_band()) <= most_modes; },
       "the model's many modes"});
}

PulseSpecification specify(const CaseSettings& settings, const FieldModel& model, const Pulse& given) {
  const dg::Media& media = model.solver->space().media;
  PulseSpecification wanted{band_above_zero(settings).value()};
  avoid_cutoffs(model, wanted);
  avoid_resonant_media(media, wanted);
  stay_resolved(model, wanted);
  wanted.stopbands.push_back(
      {reach_of_a_short_pulse(settings).value().high, where_it_may_ring, "the octave above the band"});
  keep_worthwhile(model, given, wanted);
  if (const auto lowest = em::lowest_absorbed(media, band_of(settings).value())) {
    wanted.stopbands.push_back({lowest->hertz, where_it_is_useless, lowest->name});
  }
  if (any_requires(settings, &config::Requirements::lags_the_pulse)) {
    wanted.conditions.push_back({&Pulse::suits_any_lag, "the elliptical wave"});
  }
  return wanted;
}

}  // namespace

void shorten_pulses(CaseSettings& settings, const FieldModel& model, Log& log) {
  // Without losses the fields never decay, so every DFT is cut short.
  if (!reach_of_a_short_pulse(settings) || !model.solver->space().media.has_losses()) return;
  const Pulse given = settings.em.sources.front().waveform.chosen_shape().value();
  // A baseband pulse already spans all frequencies up to the band's top.
  if (given.is_baseband) return;

  const signal::PulseDesign design = shortest_pulse(given, specify(settings, model, given));
  for (em::SourceSettings& source : settings.em.sources) {
    source.waveform = {design.pulse, source.waveform.origin()};
  }
  log.info(fmt::format("the results are all spectra, so the pulse is as short as {} {}",
                       listed(design.limits, "and"), design.limits.size() > 1 ? "allow" : "allows"));
}

}  // namespace curlew::simulation
