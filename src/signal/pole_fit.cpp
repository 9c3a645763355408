#include "signal/pole_fit.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/constants.hpp"
#include "signal/modified_lorentz.hpp"
#include "signal/passive_poles.hpp"

namespace curlew::signal {
namespace {

/// Records the largest error and its frequency. A NaN is never overwritten.
void note_error(double error, double hertz, double& largest, double& where) {
  if (!(error <= largest) && !std::isnan(largest)) std::tie(largest, where) = std::pair(error, hertz);
}

/// Individually passive poles are tried first: they are cheaper, and can be written into a case.
PoleFit fit_with_few_poles(const std::vector<PermittivitySample>& samples, const Band& band) {
  PoleFit plain = fit_passive_poles(samples, band);
  compare(samples, plain);
  if (misfit_of(plain) <= 1) return plain;
  PoleFit modified = fit_modified_lorentz(samples, band);
  if (plain.is_acceptable() != modified.is_acceptable()) return plain.is_acceptable() ? plain : modified;
  constexpr double worthwhile = 0.7;
  return misfit_of(modified) < (plain.is_acceptable() ? worthwhile : 1) * misfit_of(plain) ? modified : plain;
}

}  // namespace

std::complex<double> FittedPole::operator()(double hertz) const {
  const std::complex<double> s(0, hertz);
  if (kind == Kind::debye) return strength * (frequency / (frequency + s));
  const double square = frequency * frequency;
  return (strength * square + skew * frequency * s) /
         (s * s + s * damping + (kind == Kind::drude ? 0 : square));
}

Pole FittedPole::pole() const {
  if (kind == Kind::drude) return Pole::drude(std::sqrt(strength) * frequency, damping);
  if (kind == Kind::lorentz) return Pole::lorentz(strength, frequency, damping);
  if (kind == Kind::debye) return Pole::debye(strength, relaxation_time());
  const double omega = two_pi * frequency, gamma = two_pi * damping;
  const auto [alpha, beta] = factor;
  return {.drive = omega,
          .decay = gamma,
          .resonance = omega,
          .current = strength * omega - skew * gamma,
          .conduction = skew * omega,
          .current_of_v = -skew * omega,
          .heat_of_u = std::sqrt(gamma) * (alpha - beta * gamma / omega),
          .heat_of_v = -std::sqrt(gamma) * beta};
}

std::complex<double> PoleFit::operator()(double hertz) const {
  std::complex<double> sum = permittivity;
  for (const FittedPole& pole : poles) sum += pole(hertz);
  return sum;
}

LossFloor::LossFloor(const std::vector<PermittivitySample>& samples) {
  constexpr double usual = 1e-4;
  constexpr double clear = 1e-5;  // a less lossy medium, such as water, may need no poles
  double peak = 0;
  for (const PermittivitySample& sample : samples) {
    peak = std::max(peak, -sample.value.imag() / sample.scale());
  }
  tangent_ = peak < clear ? usual : std::min(usual, peak / 10);
}

std::vector<PermittivitySample> thinned(
    const std::vector<PermittivitySample>& samples, const Thinning& limits,
    const std::function<double(const PermittivitySample&, std::complex<double> miss)>& error_of) {
  std::set<std::size_t> kept{samples.size() - 1};
  for (std::size_t i = 0; i < samples.size(); i += 1 + samples.size() / limits.evenly) kept.insert(i);
  for (std::size_t count = 0; count != kept.size() && kept.size() < limits.most;) {
    count = kept.size();
    std::pair worst{limits.allowed, std::size_t{0}};
    for (auto low = kept.begin(), high = std::next(low); high != kept.end(); low = high++) {
      const PermittivitySample &a = samples[*low], &b = samples[*high];
      for (std::size_t i = *low + 1; i < *high; ++i) {
        const auto line = a.value + (samples[i].hertz - a.hertz) / (b.hertz - a.hertz) * (b.value - a.value);
        worst = std::max(worst, {error_of(samples[i], line - samples[i].value), i});
      }
    }
    kept.insert(worst.second);
  }
  std::vector<PermittivitySample> chosen(kept.size());
  std::transform(kept.begin(), kept.end(), chosen.begin(), [&](std::size_t i) { return samples[i]; });
  return chosen;
}

void compare(const std::vector<PermittivitySample>& samples, PoleFit& fit) {
  const LossFloor floor(samples);
  fit.largest_error = fit.loss_error = 0;
  double squares = 0, count = 0;
  for (const PermittivitySample& sample : samples) {
    if (sample.weight < 1) continue;
    const std::complex<double> miss = fit(sample.hertz) - sample.value;
    const double error = std::abs(miss) / sample.scale();
    note_error(error, sample.hertz, fit.largest_error, fit.largest_error_hertz);
    note_error(std::abs(miss.imag()) / std::max(-sample.value.imag(), floor.at(sample)), sample.hertz,
               fit.loss_error, fit.loss_error_hertz);
    squares += error * error;
    ++count;
  }
  fit.typical_error = std::sqrt(squares / count);
}

PoleFit fit_poles(std::vector<PermittivitySample> samples, const Band& band) {
  std::ranges::sort(samples, {}, &PermittivitySample::hertz);
  PoleFit fit = fit_with_few_poles(samples, band);
  // A wave travels many wavelengths in a low-loss medium, so any error of ε accumulates in its phase.
  constexpr double clear = 0.01, strictness = 40, worthwhile = 0.5;
  const auto is_clear = [](const PermittivitySample& own) {
    return -own.value.imag() < clear * own.value.real();
  };
  if (!std::ranges::all_of(samples, is_clear) || misfit_of(fit, strictness) <= 1) return fit;
  PoleFit closer = fit_modified_lorentz(samples, band, strictness);
  const bool gains = !fit.is_acceptable() || closer.typical_error < worthwhile * fit.typical_error;
  return closer.is_acceptable() && gains ? closer : fit;
}

PoleFit fit_loss_tangent(double permittivity, double tangent, const Band& band) {
  // Sample the power law in f, the only causal permittivity with a constant loss angle.
  const int count = std::max(25, static_cast<int>(12 * std::log10(band.high / band.low)));
  const double angle = std::atan(tangent);
  std::vector<PermittivitySample> samples;
  for (int i = 0; i < count; ++i) {
    const double hertz = band.low * std::pow(band.high / band.low, i / (count - 1.0));
    samples.push_back({hertz, permittivity * std::pow(hertz / band.centre(), -4 * angle / two_pi) *
                                  std::complex<double>(1, -tangent)});
  }
  PoleFit fit = fit_debye_poles(samples, band, permittivity / 4);
  const double factor = permittivity / fit(band.centre()).real();
  fit.permittivity *= factor;
  for (FittedPole& pole : fit.poles) pole.strength *= factor;

  double squares = 0;
  for (const PermittivitySample& sample : samples) {
    const double error = std::abs(std::tan(-std::arg(fit(sample.hertz))) / tangent - 1);
    note_error(error, sample.hertz, fit.loss_error, fit.loss_error_hertz);
    squares += error * error;
  }
  fit.typical_error = std::sqrt(squares / count);
  std::tie(fit.largest_error, fit.largest_error_hertz) = std::pair(fit.loss_error, fit.loss_error_hertz);
  return fit;
}

}  // namespace curlew::signal
