// A track together with its derivatives by the five parameters of a fit.
//
// The derivatives follow the linearised equation of motion along the track's own steps. That takes ten
// samples of the field a step, where a bundle of eleven tracks would take 66.
#pragma once

#include "fit/field_edge.hpp"
#include "fit/fit_algebra.hpp"
#include "particles/tracking/motion.hpp"

namespace curlew::fit {

template <class T>
struct Variation {
  Vec3<T> position, momentum;
};

template <class Field>
class Transport {
  using T = typename Field::Real;

 public:
  particles::Motion<Field> motion;
  particles::Kinematics<T> state;
  particles::Kinematics<T> rate;
  Variation<T> variations[fit_parameters];
  particles::Tolerance<T> tolerance;

  /// The magnitude of the force over the energy: the acceleration with respect to c t.
  CURLEW_HOST_DEVICE T bending(const particles::Kinematics<T>& own_rate) const {
    return norm(own_rate.momentum) * motion.inverse_energy(state.momentum);
  }

  /// Whether the track stays within half of `sagitta` of its tangent for this length.
  CURLEW_HOST_DEVICE bool is_straight_for(T length, T sagitta) {
    if (!(length * length * bending(rate) < sagitta)) return false;
    if constexpr (Field::is_general) {
      if (!(length * length * bending(motion.rate(moved(state, length, rate))) < sagitta)) return false;
    }
    return !(motion.trusted_share(state, rate, {particles::scaled(length, rate), rate, 0}, tolerance) < 1) ||
           std::abs(length) * rate.path < sagitta;
  }

  CURLEW_HOST_DEVICE Vec3<T> velocity_change(const Variation<T>& variation) const {
    return velocity_change(rate.position, motion.inverse_energy(state.momentum), variation.momentum);
  }

  CURLEW_HOST_DEVICE void take(const particles::Step<T>& step) {
    const T length = step.change.time;
    const particles::Kinematics<T> after = moved(state, T{1}, step.change);
    const particles::Kinematics<T> middle =
        moved(moved(state, T{0.5}, step.change), length / 8, moved(rate, T{-1}, step.final_rate));
    const Surroundings around = surroundings_of(middle, std::abs(step.change.path));
    const Place places[3] = {place_of(state, middle, around), place_of(middle, middle, around),
                             place_of(after, middle, around)};

    CURLEW_UNROLL
    for (Variation<T>& variation : variations) {
      const auto along = [&](T share, const Variation<T>& by) {
        return Variation<T>{variation.position + share * length * by.position,
                            variation.momentum + share * length * by.momentum};
      };
      const Variation<T> k1 = rate_of(variation, places[0], around);
      const Variation<T> k2 = rate_of(along(T{0.5}, k1), places[1], around);
      const Variation<T> k3 = rate_of(along(T{0.5}, k2), places[1], around);
      const Variation<T> k4 = rate_of(along(1, k3), places[2], around);
      variation = along(T{1} / 6, {k1.position + T{2} * (k2.position + k3.position) + k4.position,
                                   k1.momentum + T{2} * (k2.momentum + k3.momentum) + k4.momentum});
    }
    if constexpr (!Field::is_uniform) {
      if (std::abs(step.change.path) < shortest_clear_of_a_jump()) add_edge_focusing(step);
    }
    if constexpr (Field::is_general) {
      // The field's origin absorbs the rounding error, so that even the shortest step crosses a jump.
      motion.field.origin =
          motion.field.origin + (convert<double>(state.position) - convert<double>(after.position) +
                                 convert<double>(step.change.position));
    }
    state = after;
    rate = step.final_rate;
  }

 private:
  /// The fields and their gradients at the middle of a step.
  struct Surroundings {
    particles::EB<T> fields;
    particles::EB<T> slopes[3];  // along x, y and z
    T friction_over_momentum, friction_slope;

    CURLEW_HOST_DEVICE particles::EB<T> change_over(const Vec3<T>& d) const {
      return {d.x * slopes[0].E + d.y * slopes[1].E + d.z * slopes[2].E,
              d.x * slopes[0].B + d.y * slopes[1].B + d.z * slopes[2].B};
    }
  };

  struct Place {
    Vec3<T> velocity, direction, b;
    T inverse_energy;
  };

  CURLEW_HOST_DEVICE T shortest_clear_of_a_jump() const { return 100 * tolerance.position; }

  /// Edge focusing: a displaced track meets a jump later, and feels the earlier force for that much longer.
  CURLEW_HOST_DEVICE void add_edge_focusing(const particles::Step<T>& step) {
    const Vec3<T> jump = rate.momentum - step.final_rate.momentum;
    if (!(norm(jump) > T{1e-3} * norm(rate.momentum))) return;
    const Point along = convert<double>(step.change.position);
    const Vec3<T> normal = convert<T>(
        EdgeCrossing<Field>{motion.field, convert<double>(state.position) + 0.5 * along, along, state.time}
            .normal());
    CURLEW_UNROLL
    for (Variation<T>& variation : variations) {
      variation.momentum = variation.momentum - step.change.time * dot(normal, variation.position) * jump;
    }
  }

  CURLEW_HOST_DEVICE static Vec3<T> velocity_change(const Vec3<T>& velocity, T inverse_energy,
                                                    const Vec3<T>& change) {
    return inverse_energy * (change - dot(velocity, change) * velocity);
  }

  /// The smaller vector. A NaN, from a gap in the field, counts as the larger.
  CURLEW_HOST_DEVICE static Vec3<T> smaller(const Vec3<T>& a, const Vec3<T>& b) {
    return dot(b, b) < dot(a, a) || std::isnan(dot(a, a)) ? b : a;
  }

  CURLEW_HOST_DEVICE particles::EB<T> slope_beside(const particles::Kinematics<T>& at,
                                                   const particles::EB<T>& fields, int axis, T offset) {
    Vec3<T> beside = at.position;
    beside[axis] += offset;
    const particles::EB<T> there = motion.field(beside, at.time);
    return {1 / offset * (there.E - fields.E), 1 / offset * (there.B - fields.B)};
  }

  CURLEW_HOST_DEVICE Surroundings surroundings_of(const particles::Kinematics<T>& middle, T path) {
    Surroundings around{motion.field(middle.position, middle.time), {}, 0, 0};
    if constexpr (!Field::is_uniform) {
      const T offset = path / 16 + 64 * std::numeric_limits<T>::epsilon() * norm(middle.position) +
                       particles::Motion<Field>::tiny;
      // A difference across a jump is not a gradient, so near one, take the smaller one-sided difference.
      const bool may_be_at_a_jump = Field::is_general || path < shortest_clear_of_a_jump();
      CURLEW_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        particles::EB<T>& slope = around.slopes[axis];
        slope = slope_beside(middle, around.fields, axis, offset);
        if (!may_be_at_a_jump) continue;
        const particles::EB<T> other = slope_beside(middle, around.fields, axis, -offset);
        slope = {smaller(slope.E, other.E), smaller(slope.B, other.B)};
      }
    }
    if (motion.loss.exists()) {
      const T size = norm(middle.momentum);
      const T above = motion.loss(T{1.01} * size, motion.charge, motion.mass);
      const T below = motion.loss(T{0.99} * size, motion.charge, motion.mass);
      around.friction_over_momentum = (above + below) / (2 * size);
      around.friction_slope = (above - below) / (T{0.02} * size);
    }
    return around;
  }

  CURLEW_HOST_DEVICE Place place_of(const particles::Kinematics<T>& at,
                                    const particles::Kinematics<T>& middle,
                                    const Surroundings& around) const {
    const T inverse_energy = motion.inverse_energy(at.momentum);
    Vec3<T> b = around.fields.B;
    if constexpr (!Field::is_uniform) b = b + around.change_over(at.position - middle.position).B;
    return {inverse_energy * at.momentum, kernels::inverse_sqrt(dot(at.momentum, at.momentum)) * at.momentum,
            b, inverse_energy};
  }

  CURLEW_HOST_DEVICE Variation<T> rate_of(const Variation<T>& variation, const Place& at,
                                          const Surroundings& around) const {
    const Vec3<T> velocity = velocity_change(at.velocity, at.inverse_energy, variation.momentum);
    Vec3<T> force = motion.lorentz_force(velocity, {{}, at.b});
    if constexpr (!Field::is_uniform) {
      force = force + motion.lorentz_force(at.velocity, around.change_over(variation.position));
    }
    if (motion.loss.exists()) {
      const Vec3<T> forward = dot(at.direction, variation.momentum) * at.direction;
      force = force - around.friction_over_momentum * (variation.momentum - forward) -
              around.friction_slope * forward;
    }
    return {velocity, force};
  }
};

}  // namespace curlew::fit
