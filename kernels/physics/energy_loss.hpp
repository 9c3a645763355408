// The mean energy that a charged particle loses along its path, in eV/m.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/host_device.hpp"
#include "physics/out_of_line.hpp"

namespace curlew {

inline constexpr double electron_mass_ev = 510998.95;

/// Bethe's formula, with the density effect in Sternheimer's form.
template <class T>
struct BetheMaterial {
  T strength;      ///< K ρ Z / A; 0 if there is no material
  T excitation;    ///< the mean excitation energy, in eV
  T x0, x1, a, c;  ///< of the density effect
};

/// For a unit charge. The formula peaks for slow particles and then fails, so it is held at its peak.
template <class T>
CURLEW_OUT_OF_LINE T bethe_loss(BetheMaterial<T> material, T momentum, T mass) {
  constexpr auto electron = static_cast<T>(electron_mass_ev);
  const T at_peak = static_cast<T>(std::exp(1.0) / 2) * material.excitation / electron;
  const T beta_gamma_squared = std::max(momentum / mass * (momentum / mass), at_peak);
  const T gamma = std::sqrt(1 + beta_gamma_squared);
  const T beta_squared = beta_gamma_squared / (1 + beta_gamma_squared);
  const T ratio = electron / mass;
  const T logarithm = std::log(2 * electron / material.excitation * beta_gamma_squared) -
                      std::log(1 + 2 * gamma * ratio + ratio * ratio) / 2;

  const T x = std::log10(beta_gamma_squared) / 2;
  const T below = std::max(material.x1 - x, T{0});
  const T density_effect =
      x > material.x0 ? std::log(beta_gamma_squared) - material.c + material.a * below * below * below : 0;
  return material.strength / beta_squared * (logarithm - beta_squared - density_effect / 2);
}

template <class T>
struct EnergyLoss {
  T constant;
  BetheMaterial<T> material;

  CURLEW_HOST_DEVICE bool exists() const { return constant > 0 || material.strength > 0; }
  CURLEW_HOST_DEVICE T operator()(T momentum, T charge, T mass) const {
    if (charge == 0) return 0;
    return material.strength > 0 ? charge * charge * bethe_loss(material, momentum, mass) : constant;
  }
};

}  // namespace curlew
