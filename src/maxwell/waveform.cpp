#include "maxwell/waveform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "core/constants.hpp"
#include "core/text.hpp"

namespace curlew {
namespace {

/// In standard deviations: where the Gaussians of time and of frequency are cut off.
constexpr double cut_off = 6;

double deviation_of(const Pulse& pulse) { return pulse.edge_deviations / (two_pi * pulse.band.half_width()); }

}  // namespace

std::optional<Pulse> Pulse::for_any_lag(const Band& band) {
  // At the band's lower edge, the Gaussian about the negative frequency is then 1e-4 of the other.
  const double needed = band.half_width() * std::sqrt(std::log(1e4) / (2 * band.low * band.centre()));
  constexpr double most_deviations = 3.5;
  if (needed > most_deviations) return std::nullopt;
  Pulse pulse{band};
  pulse.edge_deviations = std::max(pulse.edge_deviations, needed);
  return pulse;
}

double Pulse::operator()(double seconds, double lag) const {
  const double from_middle = seconds - duration() / 2;
  const double deviations = from_middle / deviation_of(*this);
  if (std::abs(deviations) >= cut_off) return 0;
  return std::exp(-deviations * deviations / 2) * std::sin(two_pi * band.centre() * from_middle - lag);
}

double Pulse::duration() const { return 2 * cut_off * deviation_of(*this); }

double Pulse::highest_frequency() const {
  return band.centre() + cut_off / edge_deviations * band.half_width();
}

double RampedSine::operator()(double seconds, double lag) const {
  const double phase = two_pi * frequency * seconds - lag;
  if (seconds >= ramp) return std::sin(phase);
  const double x = seconds / ramp;
  const double height = x * x * x * (10 - 15 * x + 6 * x * x);
  const double slope = 30 * x * x * (1 - x) * (1 - x) / ramp;
  return height * std::sin(phase) - slope * std::cos(phase) / (two_pi * frequency);
}

double Waveform::operator()(double seconds, double lag) const {
  if (auto* const formula = std::get_if<Formula>(&kind_)) return (*formula)({}, seconds);
  return as<Pulse>() != nullptr ? (*as<Pulse>())(seconds, lag) : (*as<RampedSine>())(seconds, lag);
}

void Waveform::check(double end_time, double step) const {
  if (end_time > 0 && quiet_from(end_time, step) == 0) {
    throw InputError(
        origin_,
        "the formula is zero at every step of the run, so it drives nothing. It takes t in seconds.");
  }
}

double Waveform::longest_step(double end_time) const {
  std::vector<double> values(1 << 19);
  double spacing = end_time / static_cast<double>(values.size()), peak = 0;
  for (double time = 0; double& value : values) {
    value = (*this)(std::exchange(time, time + spacing));
    if (std::isfinite(value)) peak = std::max(peak, std::abs(value));
  }
  // The fifth difference is what a polynomial through five samples misses.
  constexpr double most_missed = 1.0 / (4 * 4 * 4 * 4 * 4);
  double longest = 0;
  for (std::size_t stride = 1; 5 * stride < values.size(); stride *= 2, spacing *= 2) {
    for (std::size_t first = 0; first + 5 * stride < values.size(); first += stride) {
      const auto at = [&](int i) { return values[first + i * stride]; };
      if (std::abs(at(5) - at(0) - 5 * (at(4) - at(1)) + 10 * (at(3) - at(2))) > most_missed * peak) {
        return longest;
      }
    }
    longest = 4 * spacing;
  }
  return std::numeric_limits<double>::infinity();
}

double Waveform::quiet_from(double end_time, double step) const {
  constexpr double never = std::numeric_limits<double>::infinity();
  if (const auto* pulse = as<Pulse>()) return pulse->duration();
  if (as<RampedSine>() != nullptr) return never;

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

}  // namespace curlew
