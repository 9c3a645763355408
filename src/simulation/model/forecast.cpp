#include "simulation/model/forecast.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/propagation.hpp"

namespace curlew::simulation {
namespace {

/// The ring-down that the fit of poles needs, whatever their Q, over the time of the pulse and its transit.
constexpr double ring_down_factor = 1;
/// A ring-down rarely exceeds its forecast by more than this factor. A matched model has almost none.
constexpr double uncertainty = 3;

std::optional<std::string> cutoff_within(const Band& band, const std::vector<Cutoff>& cutoffs) {
  constexpr const char* cause = "stand still there, and die away only as a power of time";
  for (const Cutoff& cutoff : cutoffs) {
    if (!cutoff.is_driven || band.low > cutoff.useful_from || cutoff.hertz > band.high) continue;
    return fmt::format(
        "the band reaches the cutoff of port {} at {}, or comes close to it. Waves {}. Start the band above "
        "{}",
        cutoff.port, format_quantity(cutoff.hertz, "Hz"), cause, format_quantity(cutoff.useful_from, "Hz"));
  }
  for (const Cutoff& cutoff : cutoffs) {
    if (!band.contains(cutoff.hertz)) continue;
    return fmt::format("the band reaches {}, at {}. If the model scatters into those waves, they {}",
                       cutoff.name, format_quantity(cutoff.hertz, "Hz"), cause);
  }
  return std::nullopt;
}

std::optional<std::string> too_many_modes(const dg::Discretisation& space, const Band& excited) {
  constexpr double most_modes = 100;
  const double modes = ModeDensity(space, excited.centre()).modes_in(excited);
  if (modes <= most_modes) return std::nullopt;
  return fmt::format(
      "by Weyl's law the model has some {:.0f} modes within the pulse's spectrum. If they ring, they are too "
      "many to fit, and the run lasts until they have decayed",
      modes);
}

/// Ringing at a cutoff may take a beat to tell from the band's lower edge, if the pulse excites it.
double beat_with_cutoffs(const Band& band, const signal::Pulse& pulse, const std::vector<Cutoff>& cutoffs) {
  constexpr double negligible = 1e-3;
  double longest = 0;
  for (const Cutoff& cutoff : cutoffs) {
    if (cutoff.is_driven && cutoff.hertz < band.low &&
        pulse.spectrum(cutoff.hertz) > negligible * pulse.spectrum(band.low)) {
      longest = std::max(longest, 1 / (band.low - cutoff.hertz));
    }
  }
  return longest;
}

/// Adds the ring-down that DFTs need.
void add_decay(FieldSimulation& run, Forecast& forecast) {
  const Band band = band_of(run.settings()).value();
  const std::vector<Cutoff> cutoffs = cutoffs_of(run.space(), run.model().excitations->ports, band);
  std::optional<Band> excited;
  double beat = 0;
  for (const em::SourceSettings& source : run.settings().em.sources) {
    const signal::Pulse pulse = source.waveform.chosen_shape().value();
    excited = pulse.strong_band().joined(excited);
    beat = std::max(beat, beat_with_cutoffs(band, pulse, cutoffs));
  }
  forecast.obstacle = cutoff_within(band, cutoffs);
  if (!forecast.obstacle) forecast.obstacle = too_many_modes(run.space(), excited.value());
  if (forecast.obstacle) return;
  const double likely = ring_down_factor * (forecast.pulse + forecast.transit);
  forecast.ring_down = std::max(forecast.ring_down, likely);
  forecast.most_ring_down = std::max(forecast.most_ring_down, uncertainty * (likely + beat));
}

}  // namespace

std::optional<Forecast> forecast_of(FieldSimulation& run) {
  if (!run.grid().fewest_steps) return std::nullopt;
  const monitors::Timescales& times = run.timescales().value();
  Forecast forecast{times.drive_end, times.crossing};

  bool listens = false, searches = false, waits_for_decay = false;
  for (const config::Requirements& feature : requirements_of(run.settings())) {
    searches = searches || feature.ending == config::Ending::after_trials;
    listens = listens || feature.ending == config::Ending::after_ringing;
    waits_for_decay = waits_for_decay || feature.ending == config::Ending::after_decay;
    forecast.ring_down = std::max(forecast.ring_down, feature.ringing_seconds - forecast.transit);
  }
  // A run is judged only now and then, so it may overshoot a time that is known.
  constexpr double overshoot = 0.2;
  forecast.least_ring_down = forecast.ring_down;
  forecast.most_ring_down = forecast.ring_down + overshoot * forecast.likely() + forecast.pulse / 3;

  if (waits_for_decay && !times.free_from) {
    forecast.obstacle = "its ring-down cannot be fitted, so the run lasts until the fields have died away";
  } else if (waits_for_decay) {
    add_decay(run, forecast);
  } else if (searches) {
    forecast.obstacle =
        "the search goes on until it has found every mode, which most often takes one or two rounds";
  } else if (!listens) {
    forecast.obstacle =
        "no result is a spectrum, so the run lasts until the fields have died away, which depends on their Q";
  }
  return forecast;
}

}  // namespace curlew::simulation
