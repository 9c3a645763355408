#pragma once

#include "particles/tracking/motion.hpp"
#include "physics/atomic.hpp"

namespace curlew::particles {

/// The weighted sums of the particles that have passed one screen.
struct BeamMoments {
  /// Of a position, and of the momentum along it over m c.
  struct Plane {
    double x, xx, u, uu, xu;
  };

  double count, weight, charge;
  Plane planes[2];
  double energy, energy_squared, time, time_squared;

  CURLEW_HOST_DEVICE void add(const Kinematics<double>& state, double own_weight, double own_charge,
                              double mass) {
    const auto add_to = [&](double& sum, double value) { kernels::atomic_add(sum, own_weight * value); };
    kernels::atomic_add(count, 1.0);
    add_to(weight, 1);
    add_to(charge, own_charge);
    for (int axis = 0; axis < 2; ++axis) {
      const double x = state.position[axis], u = state.momentum[axis] / mass;
      add_to(planes[axis].x, x);
      add_to(planes[axis].xx, x * x);
      add_to(planes[axis].u, u);
      add_to(planes[axis].uu, u * u);
      add_to(planes[axis].xu, x * u);
    }
    const double kinetic = kinetic_energy(state.momentum, mass);
    add_to(energy, kinetic);
    add_to(energy_squared, kinetic * kinetic);
    add_to(time, state.time);
    add_to(time_squared, state.time * state.time);
  }
};

}  // namespace curlew::particles
