// Emission that space charge limits, by Gauss's law: each face gives off the charge that the field has
// induced on it. That charge is measured in weak form, with the face's cubic bubble b as the test function.
// The deposition keeps Gauss's law for b exactly, whereas the polynomials' own value at the wall misses the
// field's z^(1/3).
#pragma once

#include "particles/processes/birth_list.hpp"

namespace curlew::particles {

struct CathodeFace {
  int element, face;
  std::int64_t name;
  double rate;  ///< of macroparticles, per step
  Point inward;
};

/// The mean of b over its face is 1.
CURLEW_HOST_DEVICE double bubble_at(int face, const Point& place) {
  const Point weights = weights_on(face, place);
  return 60 * weights.x * weights.y * weights.z;
}

/// Adds up ρ(b) for each face, in units of e. Each item is one particle.
struct SumChargesAtCathode {
  const MeshParticle* particles;
  const ParticleKind* kinds;
  const int* numbers;  ///< [element][face] among the cathode's faces, or -1
  double* charges;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const MeshParticle& own = particles[item];
    for (int face = 0; face < faces_per_element && kinds[own.kind].drives; ++face) {
      const int number = numbers[own.element * faces_per_element + face];
      if (number >= 0) {
        kernels::atomic_add(charges[number],
                            kinds[own.kind].charge * own.weight * bubble_at(face, own.place));
      }
    }
  }
};

/// Each item is one face.
struct EmitSurfaceCharge {
  const CathodeFace* faces;
  int points;
  const Point* weights;  ///< [face][point], whose sum with E is -∫ D · ∇b dV in units of e
  const WallProbe* probes;
  const double* charges;
  std::uint8_t kind;
  double charge, mass, normal_momentum, temperature;
  std::uint64_t seed;
  std::int64_t step;
  double time;
  BirthList births;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const CathodeFace own = faces[item];
    Draws offsets(seed, kind, own.name);
    const double phase = offsets.uniform(), first_offset = offsets.uniform(),
                 second_offset = offsets.uniform();
    const auto count_by = [&](std::int64_t instant) {
      return static_cast<std::int64_t>(phase + own.rate * static_cast<double>(instant));
    };
    const std::int64_t first = count_by(step - 1), end = count_by(step);
    if (first == end) return;
    double induced = -charges[item];
    for (std::int64_t i = item * points; i < (item + 1) * points; ++i) {
      induced += dot(weights[i], probes[i].e);
    }
    // Only a share leaves at once, which smooths the noise, and splits the charge that is there at the start.
    const double share = std::min(0.3, 0.01 * static_cast<double>(std::min(first + 1, step)));
    const double weight = share * induced / (charge * static_cast<double>(end - first));
    Draws draws(seed, kind, own.name, step);
    for (std::int64_t i = first; weight > 0 && i < end; ++i) {
      const double a = in_sequence(first_offset, 0.7548776662466927, i),
                   b = in_sequence(second_offset, 0.5698402909980532, i);
      Point momentum = normal_momentum * own.inward;
      if (temperature > 0) {
        const double size = momentum_of(temperature * draws.gamma(2), mass);
        momentum = momentum + size * draws.direction_from(own.inward);
      }
      MeshParticle born{};
      born.place = place_on(own.face, a + b < 1 ? Point{a, b, 1 - a - b} : Point{1 - a, 1 - b, a + b - 1});
      born.momentum = momentum;
      born.weight = weight;
      born.time = time;
      born.id = own.name * most_births_per_face + (i - first);
      born.element = own.element;
      born.kind = kind;
      births.add(born);
    }
  }
};

}  // namespace curlew::particles
