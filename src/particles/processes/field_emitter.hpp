// Field emission by Fowler and Nordheim's formula. Each item is one quadrature point of the emitting walls.
#pragma once

#include "particles/processes/birth_list.hpp"

namespace curlew::particles {

struct FowlerNordheim {
  double work_function;  ///< in eV
  double enhancement;
  bool has_image_charge;

  /// In A/m², for the field in V/m that pulls electrons from the wall.
  CURLEW_HOST_DEVICE double operator()(double field) const {
    constexpr double first_constant = 1.541434e-6, second_constant = 6.830890e9,
                     schottky_constant = 1.439965e-9;
    const double local = enhancement * field;
    if (local <= 0) return 0;
    // Forbes and Deane's forms of the two factors of the Schottky-Nordheim barrier.
    const double f = std::min(schottky_constant * local / (work_function * work_function), 1.0);
    const double v = has_image_charge ? 1 - f + f * std::log(f) / 6 : 1,
                 t = has_image_charge ? 1 + f / 9 - f * std::log(f) / 18 : 1;
    return first_constant * local * local / (work_function * t * t) *
           std::exp(-v * second_constant * work_function * std::sqrt(work_function) / local);
  }
};

struct EmittingPoint {
  FowlerNordheim law;
  double area;
  std::int64_t key;
};

struct TunnellingCurrent {
  const EmittingPoint* points;
  const WallProbe* probes;

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    return points[item].area * points[item].law(-dot(probes[item].e, probes[item].inward));
  }
};

struct EmitByTunnelling {
  TunnellingCurrent current;
  const MeshParticle* sites;
  double amperes_each;  ///< the current that gives one macroparticle in each step
  double seconds;
  std::uint64_t seed;
  std::int64_t step;
  double time;
  BirthList births;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const double expected = current(item) / amperes_each;
    if (!(expected > 0)) return;
    MeshParticle own = sites[item];
    const std::int64_t key = current.points[item].key;
    constexpr double golden = 0.6180339887498949;
    const auto count =
        static_cast<std::int64_t>(expected + in_sequence(Draws(seed, own.kind, key).uniform(), golden, step));
    own.weight = amperes_each * seconds / si::elementary_charge;
    own.time = time;
    for (own.id = key; own.id < key + count; ++own.id) births.add(own);
  }
};

}  // namespace curlew::particles
