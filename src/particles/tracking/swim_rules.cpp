#include "particles/tracking/swim_rules.hpp"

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
          static_cast<T>(193.5 / std::cbrt(atomic_number_of(settings)))};
}

template <class T>
EnergyLoss<T> energy_loss_of(const SwimSettings& settings) {
  const auto* const bethe = std::get_if<BetheSettings>(&settings.energy_loss);
  return bethe != nullptr ? EnergyLoss<T>{0, material_of<T>(*bethe)}
                          : EnergyLoss<T>{static_cast<T>(std::get<double>(settings.energy_loss)), {}};
}

}  // namespace

double highest_electron_momentum(const SwimSettings& settings) {
  const auto* const bethe = std::get_if<BetheSettings>(&settings.energy_loss);
  if (bethe == nullptr || bethe->radiation_length) return Bounds::infinity;
  BetheMaterial<double> material = material_of<double>(*bethe);
  material.per_radiation_length = 1 / radiation_length_of(*bethe);
  constexpr double negligible = 0.1;
  double momentum = electron_mass_ev / 10;
  while (radiative_loss(material, momentum) < negligible * berger_seltzer_loss(material, momentum, false)) {
    momentum *= 1.01;
  }
  return momentum;
}

void refuse_a_radiating_electron(const SwimSettings& settings, double momentum) {
  const auto& bethe = std::get<BetheSettings>(settings.energy_loss);
  throw InputError(
      bethe.origin,
      fmt::format(
          R"(an electron or a positron has {}, and above {} its radiation adds over a tenth to its loss in this material. Give the material's "radiation_length", which is roughly {}.)",
          format_quantity(momentum, "eV/c"), format_quantity(highest_electron_momentum(settings), "eV/c"),
          format_quantity(radiation_length_of(bethe), "m")));
}

double length_of_tracks(const SwimSettings& settings) {
  double volume = 2 * settings.radius < SwimSettings::endless ? 2 * settings.radius : 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (const double side = settings.inside.max[axis] - settings.inside.min[axis]; std::isfinite(side)) {
      volume = std::max(volume, side);
    }
  }
  const double length =
      std::min({settings.max_path, si::c0 * settings.end_time, volume > 0 ? volume : SwimSettings::endless});
  return std::isfinite(length) ? length : 1;
}

template <class T>
std::vector<Plane<T>> planes_of(const SwimSettings& settings) {
  std::vector<Plane<T>> planes;
  for (int axis = 0; axis < 3; ++axis) {
    if (!std::isfinite(settings.inside.min[axis])) continue;
    Vec3<T> normal{};
    normal[axis] = 1;
    planes.push_back({normal, static_cast<T>(settings.inside.min[axis])});
    planes.push_back({-normal, static_cast<T>(-settings.inside.max[axis])});
  }
  for (const PlaneSettings& plane : settings.planes) {
    planes.push_back({convert<T>(plane.normal), static_cast<T>(dot(plane.normal, plane.point))});
  }
  return planes;
}

template <class T>
SwimRules<T> rules_of(const SwimSettings& settings, const AppliedFields& fields, const Plane<T>* planes) {
  constexpr double finest = 2 * std::numeric_limits<T>::epsilon();
  const double length = length_of_tracks(settings);
  const double tolerance = settings.tolerance.value_or(sizeof(T) == 4 ? 1e-6 : 1e-9);
  // Beyond this, single precision's estimate of a step's error is mostly rounding.
  constexpr T most_tightening = 100;

  // A particle at rest has no path by which to limit its steps.
  constexpr double steps_through_formulas = 100;
  constexpr double steps_a_period = 8;
  const double longest_path = settings.max_step.value_or(length);
  double longest_time = si::c0 / (steps_a_period * fields.highest_frequency());
  if (!fields.formulas.empty() && std::isfinite(settings.end_time)) {
    longest_time = std::min(longest_time, si::c0 * settings.end_time / steps_through_formulas);
  } else if (fields.formulas_use_time) {
    longest_time = std::min(longest_time, length);
  }

  const auto plane_count = static_cast<int>(planes_of<T>(settings).size());
  return {
      .tolerance = {static_cast<T>(std::max(tolerance, 1e-3 * finest * std::min(length, 1.0))),
                    static_cast<T>(std::clamp(tolerance / length, finest, 1e-3))},
      .most_tightening = settings.tolerance || settings.fixed_step || sizeof(T) == 8 ? 1 : most_tightening,
      .fixed_step = static_cast<T>(settings.fixed_step.value_or(0)),
      .longest_path = static_cast<T>(longest_path),
      .longest_time = static_cast<T>(longest_time),
      .most_steps = settings.max_steps,
      .fields_change = fields.formulas_use_time || fields.highest_frequency() > 0,
      .max_path = settings.max_path,
      .max_time = si::c0 * settings.end_time,
      .loss = energy_loss_of<T>(settings),
      .ends = {endless<T>, endless<T>, static_cast<T>(settings.radius), planes,
               plane_count - static_cast<int>(settings.planes.size()), plane_count}};
}

template std::vector<Plane<float>> planes_of(const SwimSettings&);
template std::vector<Plane<double>> planes_of(const SwimSettings&);
template SwimRules<float> rules_of(const SwimSettings&, const AppliedFields&, const Plane<float>*);
template SwimRules<double> rules_of(const SwimSettings&, const AppliedFields&, const Plane<double>*);

}  // namespace curlew::particles
