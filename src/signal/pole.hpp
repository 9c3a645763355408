#pragma once

#include <cmath>

#include "core/constants.hpp"

namespace curlew::signal {

/// One dispersive term of a permittivity, as the auxiliary differential equations (ADE)
///   du/dt = drive E - decay u - resonance v,   dv/dt = resonance u,
///   J / ε0 = current u + current_of_v v + conduction E.
/// All coefficients are in 1/s. Each named kind is passive unless one of its arguments is negative.
struct Pole {
  double drive, decay, resonance, current, conduction;
  double current_of_v = 0;
  /// Set only for poles that are passive as a group but not singly. While E = 0 the group dissipates ε0 y²
  /// per volume, where y = Σ (heat_of_u u + heat_of_v v).
  double heat_of_u = 0, heat_of_v = 0;

  /// χ = -plasma² / (f² - j f damping), with all in Hz.
  static Pole drude(double plasma, double damping) {
    return {two_pi * plasma, two_pi * damping, 0, two_pi * plasma, 0};
  }
  /// χ = strength centre² / (centre² - f² + j f damping), with the frequencies in Hz.
  static Pole lorentz(double strength, double centre, double damping) {
    Pole pole = drude(std::sqrt(strength) * centre, damping);
    pole.resonance = two_pi * centre;
    return pole;
  }
  /// χ = strength / (1 + j ω seconds).
  static Pole debye(double strength, double seconds) {
    return {1 / seconds, 1 / seconds, 0, -strength / seconds, strength / seconds};
  }

  bool operator==(const Pole&) const = default;
  bool is_coupled() const { return heat_of_u != 0 || heat_of_v != 0; }
};

}  // namespace curlew::signal
