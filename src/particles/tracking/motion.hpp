// A relativistic particle's equation of motion, and one step along it.
//
// The independent variable is c t, so that a particle may start at rest or reverse. Lengths are in metres,
// momenta and masses in eV.
#pragma once

#include "particles/energy_loss.hpp"
#include "particles/fields/applied_field.hpp"

namespace curlew::particles {

/// A particle's state, or a change in it, or its rate of change.
template <class T>
struct Kinematics {
  Vec3<T> position, momentum;
  T path, time;
};

template <class T>
CURLEW_HOST_DEVICE Kinematics<T> scaled(T factor, const Kinematics<T>& k) {
  return {factor * k.position, factor * k.momentum, factor * k.path, factor * k.time};
}

template <class T>
CURLEW_HOST_DEVICE Kinematics<T> moved(const Kinematics<T>& from, T factor, const Kinematics<T>& by) {
  return {from.position + factor * by.position, from.momentum + factor * by.momentum,
          from.path + factor * by.path, from.time + factor * by.time};
}

CURLEW_HOST_DEVICE double kinetic_energy(const Vec3<double>& momentum, double mass) {
  const double square = dot(momentum, momentum);
  return square > 0 ? square / (std::sqrt(square + mass * mass) + mass) : 0;
}

/// The error allowed in one step.
template <class T>
struct Tolerance {
  T position;  ///< in metres
  T momentum;  ///< relative, and so also an angle
};

template <class T>
struct Step {
  Kinematics<T> change;
  Kinematics<T> final_rate;
  T error;  ///< (estimated error / tolerance)²

  /// The factor by which to scale the next step.
  CURLEW_HOST_DEVICE T growth() const {
    const T factor =
        T{0.8} * kernels::inverse_sqrt(kernels::inverse_sqrt(kernels::inverse_sqrt(error + T{1e-20})));
    return factor > T{0.2} ? std::min(factor, T{5}) : T{0.2};
  }
};

template <class T>
CURLEW_HOST_DEVICE Arc<T> arc_of(const Kinematics<T>& state, const Kinematics<T>& first_rate,
                                 const Step<T>& step) {
  const T length = step.change.time;
  return {state.position,       length * first_rate.position,
          step.change.position, length * step.final_rate.position,
          state.time,           length};
}

/// `coasts` means that there is no E and no energy loss. The speed is then constant, which saves a third of
/// the work.
template <class Field, bool coasts = false>
struct Motion {
  using T = typename Field::Real;
  static constexpr T tiny = std::numeric_limits<T>::min();

  Field field;
  EnergyLoss<T> loss;
  T charge, mass;
  T first_per_energy = 0, first_speed = 0;  ///< used only if `coasts`

  CURLEW_HOST_DEVICE T inverse_energy(const Vec3<T>& momentum) const {
    return kernels::inverse_sqrt(dot(momentum, momentum) + (mass * mass + tiny));
  }

  CURLEW_HOST_DEVICE Vec3<T> lorentz_force(const Vec3<T>& velocity, const EB<T>& fields) const {
    const Vec3<T> magnetic = charge * static_cast<T>(si::c0) * cross(velocity, fields.B);
    return Field::may_have_e && !coasts ? magnetic + charge * fields.E : magnetic;
  }

  CURLEW_HOST_DEVICE EB<T> fields_at(const Kinematics<T>& state) {
    return feels_the_field() ? field(state.position, state.time) : EB<T>{};
  }

  CURLEW_HOST_DEVICE Kinematics<T> rate_in(const EB<T>& fields, const Vec3<T>& p) const {
    if constexpr (coasts) {
      const Vec3<T> velocity = first_per_energy * p;
      return {velocity, lorentz_force(velocity, fields), first_speed, 1};
    } else {
      const T square = dot(p, p);
      const T inverse_size = kernels::inverse_sqrt(square + tiny);
      const T per_energy = inverse_energy(p);
      const Vec3<T> velocity = per_energy * p;
      Vec3<T> force = lorentz_force(velocity, fields);
      if (loss.exists()) force = force - loss(square * inverse_size, charge, mass) * (inverse_size * p);
      return {velocity, force, square * inverse_size * per_energy, 1};
    }
  }

  CURLEW_HOST_DEVICE Kinematics<T> rate(const Kinematics<T>& state) {
    return rate_in(fields_at(state), state.momentum);
  }

  /// The fraction of a step that crossed no unresolved feature of the field. If it is below 1, the caller
  /// must retry with that fraction of the length.
  CURLEW_HOST_DEVICE T trusted_share(const Kinematics<T>& state, const Kinematics<T>& first_rate,
                                     const Step<T>& step, const Tolerance<T>& tolerance) const {
    if constexpr (Field::is_uniform) {
      return 1;
    } else {
      if (!feels_the_field()) return 1;
      const T momentum = std::max(norm(state.momentum), norm(state.momentum + step.change.momentum));
      return field.trusted_share(
          arc_of(state, first_rate, step),
          Leeway<T>::within(tolerance.position, tolerance.momentum * momentum, charge));
    }
  }

  /// One Dormand-Prince 5(4) step (1980). Its last rate is the next step's first (FSAL).
  CURLEW_HOST_DEVICE Step<T> step(const Kinematics<T>& state, const Kinematics<T>& first_rate, T length,
                                  const Tolerance<T>& tolerance) {
    constexpr double a[6][6] = {{1.0 / 5},
                                {3.0 / 40, 9.0 / 40},
                                {44.0 / 45, -56.0 / 15, 32.0 / 9},
                                {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
                                {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656},
                                {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}};
    constexpr double c[6] = {1.0 / 5, 3.0 / 10, 4.0 / 5, 8.0 / 9, 1, 1};
    constexpr double e[6] = {0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40};

    // Summing differences from the first rate keeps a straight line exact, despite the rounded weights.
    Kinematics<T> differences[6];
    Kinematics<T> mean{};
    Kinematics<T> last{};
    Kinematics<T> error{};
    CURLEW_UNROLL
    for (int stage = 0; stage < 6; ++stage) {
      mean = scaled(static_cast<T>(c[stage]), first_rate);
      CURLEW_UNROLL
      for (int j = 1; j <= stage; ++j) {
        if (a[stage][j] != 0) mean = moved(mean, static_cast<T>(a[stage][j]), differences[j - 1]);
      }
      last = rate_after(state, length, mean);
      differences[stage] = moved(last, T{-1}, first_rate);
      if (e[stage] != 0) error = moved(error, static_cast<T>(e[stage]), differences[stage]);
    }

    if (coasts) mean.path = first_speed;
    const Kinematics<T> change = scaled(length, mean);
    const Vec3<T> after = state.momentum + change.momentum;
    const T size = kernels::inverse_sqrt(
        std::max(dot(state.momentum, state.momentum), coasts ? 0 : dot(after, after)) + tiny);
    const Vec3<T> in_position = length * (1 / tolerance.position) * error.position;
    const Vec3<T> in_momentum = length * (1 / tolerance.momentum) * (size * error.momentum);
    const T estimate = dot(in_position, in_position) + dot(in_momentum, in_momentum);
    if (Field::is_uniform) return {change, last, estimate};

    // At a jump in the field, the estimate is 100 times too small. A smooth force makes about half of its
    // change in the middle half of the step, while a jump makes all or none of it there.
    const Vec3<T> whole = differences[5].momentum;
    const Vec3<T> uneven = differences[2].momentum - differences[1].momentum - T{0.5} * whole;
    const bool jumps = dot(uneven, uneven) > T{0.15} * dot(whole, whole);
    return {change, last, jumps ? T{1e4} * estimate : estimate};
  }

 private:
  /// A neutral particle may pass where the field is not known.
  CURLEW_HOST_DEVICE bool feels_the_field() const { return !Field::is_general || charge != 0; }

  CURLEW_HOST_DEVICE Kinematics<T> rate_after(const Kinematics<T>& state, T length,
                                              const Kinematics<T>& mean) {
    const Kinematics<T> there = moved(state, length, mean);
    if constexpr (Field::is_general) {
      const Point at = convert<double>(state.position) + convert<double>(length * mean.position);
      return rate_in(feels_the_field() ? field(at, double{state.time} + length * mean.time) : EB<T>{},
                     there.momentum);
    } else {
      return rate(there);
    }
  }
};

}  // namespace curlew::particles
