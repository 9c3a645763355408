#include "signal/waveform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numbers>

#include "core/constants.hpp"
#include "core/text.hpp"

namespace curlew::signal {
namespace {

/// Where the Gaussians in time and frequency are truncated, in standard deviations. A baseband pulse needs
/// more, since at its low edge a result may depend on the ninth digit of S.
double cut_off_of(const Pulse& pulse) { return pulse.is_baseband ? 7.5 : 6; }

double deviation_of(const Pulse& pulse) { return 1 / (two_pi * pulse.spread); }

/// The spread that makes the negative-frequency image 1e-4 of the wanted spectrum at the band's lower edge.
double widest_one_sided(const Pulse& pulse) {
  return std::sqrt(2 * pulse.band.low * pulse.carrier / std::log(1e4));
}

}  // namespace

Pulse Pulse::for_ports(const Band& band) {
  constexpr double wide = 20;
  return {.band = band, .is_baseband = band.high > wide * band.low};
}

std::optional<Pulse> Pulse::for_any_lag(const Band& band) {
  Pulse pulse{band};
  pulse.spread = std::min(pulse.spread, widest_one_sided(pulse));
  constexpr double most_deviations = 3.5;  // from the carrier to the band's edges
  return band.half_width() <= most_deviations * pulse.spread ? std::optional(pulse) : std::nullopt;
}

bool Pulse::suits_any_lag() const {
  constexpr double deviations_from_dc = 3.7;  // which leave a lagged copy 1e-3 there
  return spread <= std::min(widest_one_sided(*this), carrier / deviations_from_dc);
}

double Pulse::operator()(double seconds, double lag) const {
  const double from_middle = seconds - duration() / 2;
  const double deviations = from_middle / deviation_of(*this);
  if (std::abs(deviations) >= cut_off_of(*this)) return 0;
  const double phase = two_pi * carrier * from_middle - lag;
  return std::exp(-deviations * deviations / 2) * (is_baseband ? std::cos(phase) : std::sin(phase));
}

double Pulse::duration() const { return 2 * cut_off_of(*this) * deviation_of(*this); }

double Pulse::highest_frequency() const { return carrier + cut_off_of(*this) * spread; }

double Pulse::spectrum(double hertz) const {
  const auto gaussian = [&](double centre) { return std::exp(-std::pow((hertz - centre) / spread, 2) / 2); };
  return gaussian(carrier) + (is_baseband ? 1 : -1) * gaussian(-carrier);
}

Band Pulse::strong_band() const { return {std::max(0.0, carrier - 3 * spread), carrier + 3 * spread}; }

double RampedSine::operator()(double seconds, double lag) const {
  const double phase = two_pi * frequency * seconds - lag;
  if (seconds >= ramp) return std::sin(phase);
  const double x = seconds / ramp;
  const double height = x * x * x * (10 - 15 * x + 6 * x * x);
  const double slope = 30 * x * x * (1 - x) * (1 - x) / ramp;
  return height * std::sin(phase) - slope * std::cos(phase) / (two_pi * frequency);
}

double Waveform::operator()(double seconds, double lag) const {
  if (const auto* const formula = as<Formula>()) {
    return survey_ ? rounded(*formula, seconds) : (*formula)({}, seconds);
  }
  return as<Pulse>() != nullptr ? (*as<Pulse>())(seconds, lag) : (*as<RampedSine>())(seconds, lag);
}

void Waveform::check(double end_time, double step) const {
  if (end_time > 0 && quiet_from(end_time, step) == 0) {
    throw InputError(
        origin_,
        "the formula is zero at every step of the run, so it drives nothing. It takes t in seconds.");
  }
}

std::optional<WaveformSurvey> Waveform::survey(double end_time, double step) const {
  if (const auto* const formula = as<Formula>()) return survey_waveform(*formula, end_time, step);
  return std::nullopt;
}

Waveform Waveform::in_steps_of(double step, double end_time) const {
  Waveform stepped = *this;
  if (const auto* const formula = as<Formula>()) {
    // A sharper edge would alias, and a smoother one would damp frequencies that the steps resolve.
    constexpr double steps_per_deviation = 0.6;
    stepped.survey_ = std::make_shared<WaveformSurvey>(survey_waveform(*formula, end_time, step));
    stepped.rounding_ = steps_per_deviation * step;
  }
  return stepped;
}

double Waveform::rounded(const Formula& formula, double seconds) const {
  // What smoothing adds to a unit step. The Gaussian kernel has no second moment, for fourth-order accuracy.
  const auto excess = [&](double from_jump) {
    const double x = std::abs(from_jump) / rounding_;
    const double before =
        std::erfc(x / std::numbers::sqrt2) / 2 - x * std::exp(-x * x / 2) / std::sqrt(4 * two_pi);
    return from_jump < 0 ? before : -before;
  };
  const double reach = 6 * rounding_;
  const std::vector<WaveformSurvey::Jump>& jumps = survey_->jumps;
  double sum = 0;
  for (auto jump = std::partition_point(jumps.begin(), jumps.end(),
                                        [&](const auto& own) { return own.after < seconds - reach; });
       jump != jumps.end() && jump->before <= seconds + reach; ++jump) {
    if (jump->before <= seconds && seconds < jump->after) seconds = jump->after;
    // The part that would fall before t = 0 is mirrored, which preserves the integral.
    sum += jump->height * (excess(seconds - jump->after) + excess(-seconds - jump->after));
  }
  return formula({}, seconds) + sum;
}

double Waveform::quiet_from(double end_time, double step) const {
  constexpr double never = std::numeric_limits<double>::infinity();
  if (const auto* pulse = as<Pulse>()) return pulse->duration();
  if (as<RampedSine>() != nullptr) return never;
  if (!survey_) return in_steps_of(step, end_time).quiet_from(end_time, step);

  constexpr double most_samples = 1e7;
  constexpr double negligible = 1e-7;
  const double spacing = std::max(step, end_time / most_samples);
  const std::int64_t last = std::llround(end_time / spacing);
  double peak = 0;
  std::int64_t last_loud = -1;
  for (std::int64_t sample = 0; sample <= last; ++sample) {
    const double time = static_cast<double>(sample) * spacing;
    const double size = std::abs((*this)(time));
    if (!std::isfinite(size)) {
      throw InputError(
          origin_,
          fmt::format("the formula is not finite at t = {}. It must have a value throughout the run.",
                      format_quantity(time, "s")));
    }
    peak = std::max(peak, size);
    if (size > negligible * peak) last_loud = sample;
  }
  return last_loud == last ? never : static_cast<double>(last_loud + 1) * spacing;
}

std::optional<Band> Waveform::band() const {
  if (const auto* pulse = as<Pulse>()) return pulse->band;
  if (const auto* sine = as<RampedSine>()) return Band{sine->frequency, sine->frequency};
  return std::nullopt;
}

}  // namespace curlew::signal
