#include "particles/tracking/swim_rules.hpp"

#include "particles/matter/stopping_power.hpp"

namespace curlew::particles {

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
      .loss = energy_loss_of<T>(settings.energy_loss),
      .ends = {endless<T>, endless<T>, static_cast<T>(settings.radius), planes,
               plane_count - static_cast<int>(settings.planes.size()), plane_count}};
}

template std::vector<Plane<float>> planes_of(const SwimSettings&);
template std::vector<Plane<double>> planes_of(const SwimSettings&);
template SwimRules<float> rules_of(const SwimSettings&, const AppliedFields&, const Plane<float>*);
template SwimRules<double> rules_of(const SwimSettings&, const AppliedFields&, const Plane<double>*);

}  // namespace curlew::particles
