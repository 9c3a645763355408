// What a material does to a charged particle. Energies are in eV, and lengths in metres.
#pragma once

#include "particles/energy_loss.hpp"

namespace curlew::particles {

/// Highland's formula gives the rms of the projected angle as this energy, times z / (p v), times the root of
/// `highland_depth`.
inline constexpr double highland_energy = 13.6e6;

/// Highland's logarithmic factor, which is held beyond the depths for which it was fitted.
template <class T>
CURLEW_HOST_DEVICE T highland_factor(T depth) {
  return 1 + static_cast<T>(0.038) * std::log(std::clamp(depth, static_cast<T>(1e-6), T{100}));
}

/// A depth in radiation lengths, times the square of that factor.
CURLEW_HOST_DEVICE double highland_depth(double depth) {
  const double factor = highland_factor(depth);
  return depth * factor * factor;
}

/// Collisions with electrons that are as good as free. Along one metre, there are
/// xi / W² × (1 - spin W / largest) dW of them that pass on an energy near W.
template <class T>
struct CloseCollisions {
  T xi, largest, spin;

  CURLEW_HOST_DEVICE static CloseCollisions in(T strength, T momentum, T charge, T mass) {
    constexpr auto electron = static_cast<T>(electron_mass_ev);
    const T beta_gamma_squared = momentum / mass * (momentum / mass);
    const T gamma = std::sqrt(1 + beta_gamma_squared), ratio = electron / mass;
    const T beta_squared = beta_gamma_squared / (1 + beta_gamma_squared);
    const T xi = strength * charge * charge / (2 * beta_squared);
    const T head_on = 2 * electron * beta_gamma_squared / (1 + 2 * gamma * ratio + ratio * ratio);
    // Of two electrons, the faster one counts as the track.
    if (is_electron_or_positron(mass) && charge < 0) return {xi, head_on / 2, 0};
    return {xi, head_on, beta_squared};
  }

  /// The variance of the energy that is lost in collisions up to `cut`, along one metre.
  CURLEW_HOST_DEVICE T variance_below(T cut) const { return xi * cut * (1 - spin * cut / (2 * largest)); }
  CURLEW_HOST_DEVICE T mean_above(T cut) const {
    return xi * (std::log(largest / cut) - spin * (1 - cut / largest));
  }
};

template <class T>
struct Medium {
  EnergyLoss<T> loss;
  T per_radiation_length;  ///< 0 if it does not scatter
  bool straggles;

  CURLEW_HOST_DEVICE bool is_random() const { return per_radiation_length > 0 || straggles; }
};

}  // namespace curlew::particles
