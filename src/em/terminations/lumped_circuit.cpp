#include "em/terminations/lumped_circuit.hpp"

#include <algorithm>

#include "em/terminations/port_model.hpp"

namespace curlew::em {
namespace {

/// A series circuit's impedance or a parallel one's admittance, over the line's:
///   X = constant + rising s / (1 + lag s) + falling / s.
struct Immittance {
  double constant, rising, falling;
  double lag = 0;

  Complex operator()(Complex s) const { return constant + rising * s / (1.0 + lag * s) + falling / s; }

  // These put  s / (1 + seconds s)  for s in one term, which keeps it passive.
  Immittance with_slower_rise(double seconds) const {
    return {constant, rising, falling, rising > 0 ? seconds : 0};
  }
  Immittance with_slower_fall(double seconds) const {
    return {constant + seconds * falling, rising, falling, lag};
  }
};

/// (X - 1) / (X + 1) = 1 - 2 s (1 + lag s) / (a s² + b s + c),  in partial fractions.
Termination reflection_of(const Immittance& x, double sign) {
  const double a = (1 + x.constant) * x.lag + x.rising, b = 1 + x.constant + x.falling * x.lag;
  double c = x.falling;
  // The residues of a double pole would cancel.
  if (constexpr double apart = 1e-4; std::abs(b * b - 4 * a * c) < apart * b * b) {
    c = (1 - apart) * b * b / (4 * a);
  }
  const Complex half_sum = -(b + std::sqrt(Complex(b * b - 4 * a * c))) / 2.0;

  Termination filter{{{sign * (1 - 2 * (a > 0 ? x.lag / a : 1 / b))}}};
  const auto add = [&](Complex pole, double count) {
    const Complex residue = -2 * sign * pole * (1.0 + x.lag * pole) / (2 * a * pole + b);
    filter.poles.push_back({-pole.real(), pole.imag(), {1}, {count * residue / -pole.real()}});
  };
  const bool rings = half_sum.imag() != 0;
  if (a > 0) add(half_sum / a, rings ? 2 : 1);
  if (c > 0 && !rings) add(c / half_sum, 1);
  return filter;
}

}  // namespace

Termination reflection_of(const LumpedCircuit& circuit, double ohms, double fastest) {
  const auto& [resistance, inductance, capacitance, is_series] = circuit;
  const Immittance exact =
      is_series ? Immittance{resistance.value_or(0) / ohms, inductance.value_or(0) / ohms,
                             1 / (ohms * capacitance.value_or(INFINITY))}
                : Immittance{ohms / resistance.value_or(INFINITY), ohms * capacitance.value_or(0),
                             ohms / inductance.value_or(INFINITY)};
  const double seconds = 1 / fastest, sign = is_series ? 1 : -1;
  const auto error_of = [&](const Immittance& x) {
    const auto is_too_fast = [&](const Termination::Pole& pole) {
      return std::hypot(pole.decay, pole.frequency) > 1.01 * fastest;
    };
    if (std::ranges::any_of(reflection_of(x, sign).poles, is_too_fast)) return double{INFINITY};
    double worst = 0;
    for (const double share : {1e-3, 1e-2, 0.1}) {
      const Complex s(0, share * fastest);
      worst = std::max(worst, std::abs(1.0 / (1.0 + x(s)) - 1.0 / (1.0 + exact(s))));
    }
    return worst;
  };
  // With both terms slowed, no pole can be too fast.
  const std::array choices{exact, exact.with_slower_rise(seconds), exact.with_slower_fall(seconds),
                           exact.with_slower_rise(seconds).with_slower_fall(seconds)};
  return reflection_of(*std::ranges::min_element(choices, {}, error_of), sign);
}

}  // namespace curlew::em
