#include "particles/matter/stopping_power.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace curlew::particles {
namespace {

/// Estimates Z by Bloch's rule for the mean excitation energy, I ≈ 10 eV × Z.
double atomic_number_of(const BetheSettings& settings) { return std::max(1.0, settings.excitation / 10); }

/// Estimates the radiation length by Dahl's fit.
double radiation_length_of(const BetheSettings& settings) {
  const double z = atomic_number_of(settings);
  return 7164 / (settings.density * settings.z_over_a * (z + 1) * std::log(287 / std::sqrt(z)));
}

template <class T>
T screening_of(double atomic_number) {
  return static_cast<T>(193.5 / std::cbrt(atomic_number));
}

/// The density effect by the general rule of Sternheimer and Peierls (1971).
template <class T>
BetheMaterial<T> material_of(const BetheSettings& settings) {
  const double grams_per_cm3 = settings.density / 1000;
  const double plasma_energy = 28.816 * std::sqrt(grams_per_cm3 * settings.z_over_a);
  const double c = 2 * std::log(settings.excitation / plasma_energy) + 1;
  double x0 = 0;
  double x1 = 0;
  constexpr double densest_gas = 0.02;
  if (grams_per_cm3 < densest_gas) {
    x0 = c < 10 ? 1.6 : c < 10.5 ? 1.7 : c < 11 ? 1.8 : c < 11.5 ? 1.9 : std::max(2.0, 0.326 * c - 2.5);
    x1 = std::max(c < 12.25 ? 4.0 : 5.0, x0 + 1);
  } else {
    x0 = std::max(0.2, 0.326 * c - (settings.excitation < 100 ? 1 : 1.5));
    x1 = std::max(settings.excitation < 100 ? 2.0 : 3.0, x0 + 1);
  }
  constexpr double k = 0.307075e8;  // eV/m for each g/cm³ and mol/g
  return {static_cast<T>(k * grams_per_cm3 * settings.z_over_a),
          static_cast<T>(settings.excitation),
          static_cast<T>(x0),
          static_cast<T>(x1),
          static_cast<T>((c - 2 * std::log(10) * x0) / std::pow(x1 - x0, 3)),
          static_cast<T>(c),
          static_cast<T>(1 / settings.radiation_length.value_or(Bounds::infinity)),
          screening_of<T>(atomic_number_of(settings))};
}

double highest_without_radiation(const BetheSettings& settings) {
  BetheMaterial<double> material = material_of<double>(settings);
  material.per_radiation_length = 1 / radiation_length_of(settings);
  constexpr double negligible = 0.1;
  double momentum = electron_mass_ev / 10;
  while (radiative_loss(material, momentum) < negligible * berger_seltzer_loss(material, momentum, false)) {
    momentum *= 1.01;
  }
  return momentum;
}

}  // namespace

template <class T>
EnergyLoss<T> energy_loss_of(const LossSettings& settings, std::optional<double> radiation_length) {
  if (const auto* const bethe = std::get_if<BetheSettings>(&settings)) return {0, material_of<T>(*bethe)};
  constexpr double usual_atomic_number = 13;
  return {static_cast<T>(std::get<double>(settings)),
          {.per_radiation_length = static_cast<T>(1 / radiation_length.value_or(Bounds::infinity)),
           .screening = screening_of<T>(usual_atomic_number)}};
}

template EnergyLoss<float> energy_loss_of(const LossSettings&, std::optional<double>);
template EnergyLoss<double> energy_loss_of(const LossSettings&, std::optional<double>);

RadiationGuard::RadiationGuard(const SwimSettings& settings) {
  const auto heed = [&](const LossSettings& loss) {
    const auto* const bethe = std::get_if<BetheSettings>(&loss);
    if (bethe == nullptr || bethe->radiation_length) return;
    if (const double own = highest_without_radiation(*bethe); own < highest_) {
      highest_ = own;
      material_ = bethe;
    }
  };
  heed(settings.energy_loss);
  for (const MatterSettings& material : settings.materials) heed(material.energy_loss);
}

void RadiationGuard::check(double momentum) const {
  if (!(momentum > highest_)) return;
  throw InputError(
      material_->origin,
      fmt::format(
          R"(an electron or a positron has {}, and above {} its radiation adds over a tenth to its loss in this material. Give the material's "radiation_length", which is roughly {}.)",
          format_quantity(momentum, "eV/c"), format_quantity(highest_, "eV/c"),
          format_quantity(radiation_length_of(*material_), "m")));
}

}  // namespace curlew::particles
