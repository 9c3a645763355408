#include "monitors/spectral/undamping.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "monitors/convergence.hpp"

namespace curlew::monitors {
namespace {

/// Only ratios of the energy are needed, so a part of the sketch will do.
constexpr int channels = dg::StateSketch::channels / 4;

/// The shift lets the samples grow as exp(γ t), and their round-off with them.
constexpr double comfortable_growth = 4, most_growth = 10;

/// Heavier damping than this Q means that the mesh misses the field itself, so it stays in the results.
constexpr double least_quality = 20;

/// Only round-off can make the scheme damp too little, and by no more than this.
constexpr double round_off_per_sample = 5e-7;

double square_of(const std::vector<Complex>& sums) {
  double square = 0;
  for (const Complex sum : sums) square += std::norm(sum);
  return square;
}

}  // namespace

Undamping::Undamping(const RingDownRecord& record, const PortHistory& history)
    : record_(record), history_(history) {
  for (std::int64_t last = record.history_end(); std::optional<TailFit> fit = record.fit_up_to(last);
       last = 3 * last / 4) {
    fits_.push_back(std::move(*fit));
  }
}

Undamping::Shifted Undamping::at(const TailFit& fit, double hertz, double rate) const {
  const signal::RingDown::Filter filter = fit.filter(hertz, rate);
  auto [ports, drive] = history_.at(fit, filter, hertz);
  for (em::PortPhasors& port : ports) port = port.over(drive);
  const double square =
      square_of(record_.spectra(fit, filter, channels)) * dg::StateSketch::channels / channels;
  return {ports, square / std::norm(drive) / 2};
}

/// The latest fit in which the samples grow little, or else the earliest one that is still complete.
const TailFit& Undamping::fit_for(const Balance& balance, double rate) const {
  std::size_t chosen = 0;
  while (rate * fits_[chosen].end_time() > comfortable_growth && chosen + 1 < fits_.size() &&
         record_.judge(fits_[chosen + 1], balance.hertz, balance.drive_density).hidden_peak <
             Convergence::tolerance) {
    ++chosen;
  }
  return fits_[chosen];
}

/// The losses come from the forecast and the ports from hindsight, so their gap counts as doubt.
double Undamping::doubt_of(const Balance& balance) const {
  const std::optional<TailFit>&forecast = record_.forecast(), &hindsight = record_.hindsight();
  if (!forecast || !hindsight || balance.physical == 0) return balance.doubt;
  return balance.doubt +
         2 * std::abs(balance.physical) * record_.distance(*forecast, *hindsight, balance.hertz, channels);
}

Undamping::Correction Undamping::operator()(const Balance& balance, Complex delivered) const {
  Correction result{balance.ports};
  if (fits_.empty()) return result;
  const double imbalance = accepted_power(balance.ports) - balance.physical;
  const double excess = std::copysign(std::max(std::abs(imbalance) - doubt_of(balance), 0.0), imbalance);
  constexpr double negligible = 1e-7;
  if (!(std::abs(excess) > negligible * incident_power(balance.ports))) return result;

  Shifted start = at(fits_.front(), balance.hertz, 0);
  double rate = excess * std::norm(delivered) / (2 * start.joules);
  const TailFit& fit = fit_for(balance, rate);
  if (&fit != fits_.data()) start = at(fit, balance.hertz, 0);
  const double most =
      std::min(std::numbers::pi * balance.hertz / least_quality, most_growth / fit.end_time());

  // The excess over the stored energy is nearly linear in the rate, so the secant method needs few steps.
  const double physical = accepted_power(balance.ports) - excess;
  double earlier_rate = 0, earlier_excess = excess;
  for (int step = 0; step < 8; ++step) {
    rate = std::clamp(rate, -round_off_per_sample / fit.interval, most);
    if (rate == earlier_rate) break;
    const Shifted shifted = at(fit, balance.hertz, rate);
    Correction own{balance.ports, shifted.joules / start.joules};
    for (std::size_t i = 0; i < own.ports.size(); ++i) {
      own.ports[i].voltage += (shifted.ports[i].voltage - start.ports[i].voltage) / delivered;
      own.ports[i].current += (shifted.ports[i].current - start.ports[i].current) / delivered;
    }
    const double left = accepted_power(own.ports) / own.gain - physical;
    if (!(std::abs(left) < std::abs(earlier_excess)) && step > 0) break;
    if (std::abs(left) < std::abs(excess)) result = own;
    if (constexpr double enough = 1e-4; std::abs(left * own.gain) < enough * std::abs(excess)) break;
    const double next = rate + left * (rate - earlier_rate) / (earlier_excess - left);
    earlier_rate = std::exchange(rate, next);
    earlier_excess = left;
  }
  return result;
}

}  // namespace curlew::monitors
