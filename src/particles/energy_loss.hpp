// The mean energy that a charged particle loses along its path, in eV/m.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/host_device.hpp"
#include "physics/out_of_line.hpp"

namespace curlew::particles {

inline constexpr double electron_mass_ev = 510998.95, muon_mass_ev = 105658375.5;

/// A material for the Bethe and Berger-Seltzer formulas, with Sternheimer's density effect.
template <class T>
struct BetheMaterial {
  T strength;              ///< K ρ Z / A; 0 if there is no material
  T excitation;            ///< the mean excitation energy, in eV
  T x0, x1, a, c;          ///< of the density effect
  T per_radiation_length;  ///< 0 to leave radiation out
  T screening;             ///< the argument of the radiation logarithm, where screening is complete

  CURLEW_HOST_DEVICE T density_effect(T beta_gamma_squared) const {
    const T x = std::log10(beta_gamma_squared) / 2;
    const T below = std::max(x1 - x, T{0});
    return x > x0 ? std::log(beta_gamma_squared) - c + a * below * below * below : 0;
  }
};

template <class T>
CURLEW_HOST_DEVICE bool is_electron_or_positron(T mass) {
  return std::abs(mass - static_cast<T>(electron_mass_ev)) < static_cast<T>(0.01 * electron_mass_ev);
}

template <class T>
CURLEW_HOST_DEVICE bool is_muon(T mass) {
  return std::abs(mass - static_cast<T>(muon_mass_ev)) < static_cast<T>(0.01 * muon_mass_ev);
}

/// Bethe's stopping power for a heavy particle of unit charge. The formula fails below its peak at low speed,
/// so it is held at the peak there.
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
  return material.strength / beta_squared *
         (logarithm - beta_squared - material.density_effect(beta_gamma_squared) / 2);
}

/// Berger and Seltzer's collision loss: by Møller's cross-section for an electron, and by Bhabha's for a
/// positron. It too is held at its peak.
template <class T>
CURLEW_OUT_OF_LINE T berger_seltzer_loss(BetheMaterial<T> material, T momentum, bool is_positron) {
  constexpr auto mass = static_cast<T>(electron_mass_ev);
  constexpr auto log_two = static_cast<T>(0.6931471805599453);
  const T at_peak = static_cast<T>(is_positron ? 2.72 : 4.66) * material.excitation / mass;
  const T beta_gamma_squared = std::max(momentum / mass * (momentum / mass), at_peak);
  const T gamma_squared = 1 + beta_gamma_squared;
  const T beta_squared = beta_gamma_squared / gamma_squared;
  const T y = 1 / (1 + std::sqrt(gamma_squared));
  const T tau = beta_gamma_squared * y;  // the kinetic energy over the mass
  const T close_collisions = is_positron
                                 ? 2 * log_two - beta_squared / 12 * (23 + y * (14 + y * (10 + 4 * y)))
                                 : (1 + tau * tau / 8 - (2 * tau + 1) * log_two) / gamma_squared;
  const T logarithm = 2 * std::log(tau * mass / material.excitation) + std::log(1 + tau / 2);
  return material.strength / (2 * beta_squared) *
         (logarithm + close_collisions - material.density_effect(beta_gamma_squared));
}

/// The mean bremsstrahlung of an electron or a positron. Bethe and Heitler's logarithm is blended between
/// its limits of no screening and of complete screening, by a power that matches NIST's table for water.
template <class T>
CURLEW_OUT_OF_LINE T radiative_loss(BetheMaterial<T> material, T momentum) {
  constexpr auto mass = static_cast<T>(electron_mass_ev);
  const T gamma = std::sqrt(1 + momentum / mass * (momentum / mass));
  const T unscreened = static_cast<T>(1.433) * gamma;  // 2 γ exp(-1/3)
  constexpr auto blend = static_cast<T>(0.8);
  const T logarithm = -std::log(std::pow(unscreened, -blend) + std::pow(material.screening, -blend)) / blend;
  return material.per_radiation_length * mass * (gamma - 1) * logarithm / std::log(material.screening);
}

/// A muon's mean loss to bremsstrahlung, pairs and nuclei. The first two scale with the radiation length, and
/// the last with the density. The numbers fit the Particle Data Group's table for standard rock.
template <class T>
CURLEW_OUT_OF_LINE T muon_radiative_loss(BetheMaterial<T> material, T momentum) {
  const T screening = 1 + std::pow(static_cast<T>(33e9) / momentum, static_cast<T>(0.54));
  return momentum * (static_cast<T>(1.08e-4) * material.per_radiation_length / screening +
                     static_cast<T>(2.7e-12) * material.strength);
}

template <class T>
struct EnergyLoss {
  T constant;
  BetheMaterial<T> material;

  CURLEW_HOST_DEVICE bool exists() const {
    return constant > 0 || material.strength > 0 || material.per_radiation_length > 0;
  }
  /// Without the radiation, unless the particle has any.
  CURLEW_HOST_DEVICE EnergyLoss for_mass(T mass) const {
    EnergyLoss own = *this;
    if (!is_electron_or_positron(mass) && !(is_muon(mass) && material.strength > 0)) {
      own.material.per_radiation_length = 0;
    }
    return own;
  }
  CURLEW_HOST_DEVICE T operator()(T momentum, T charge, T mass) const {
    if (charge == 0) return 0;
    const bool has_formula = material.strength > 0;
    if (!is_electron_or_positron(mass)) {
      if (!has_formula) return constant;
      const bool radiates = material.per_radiation_length > 0 && is_muon(mass);
      return charge * charge * bethe_loss(material, momentum, mass) +
             (radiates ? muon_radiative_loss(material, momentum) : 0);
    }
    const T radiated = material.per_radiation_length > 0 ? radiative_loss(material, momentum) : 0;
    if (!has_formula) return constant + charge * charge * radiated;
    return charge * charge * (berger_seltzer_loss(material, momentum, charge > 0) + radiated);
  }
};

}  // namespace curlew::particles
