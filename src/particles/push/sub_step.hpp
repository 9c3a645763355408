#pragma once

#include "particles/push/particle_fields.hpp"

namespace curlew::particles {

/// One trial Runge-Kutta step within an element. Its positions are in reference coordinates.
template <class T>
struct SubStep {
  Kinematics<T> change, first_rate, last_rate;
  Vec3<T> position_error, momentum_error;
  Vec3<T> first_e, last_e;

  struct Part {
    Kinematics<T> change;
    T doubt;  ///< an estimate of the error in the momentum
  };

  /// The change over a fraction of the step, by cubic Hermite interpolation.
  CURLEW_HOST_DEVICE Part up_to(T share, const Vec3<T>& momentum) const {
    const Kinematics<T> first_bend = moved(scaled(change.time, first_rate), T{-1}, change);
    const Kinematics<T> last_bend = moved(scaled(change.time, last_rate), T{-1}, change);
    const T rest = 1 - share;
    Kinematics<T> part =
        scaled(share, moved(moved(change, rest * rest, first_bend), -rest * share, last_bend));

    // The cubic cuts inside an arc, which would slow an orbit at every face. So p² is interpolated
    // separately.
    const auto gain_by = [&](const Vec3<T>& kick) { return dot(kick, T{2} * momentum + kick); };
    const T whole = gain_by(change.momentum);
    const T first = 2 * change.time * dot(momentum, first_rate.momentum) - whole;
    const T last = 2 * change.time * dot(momentum + change.momentum, last_rate.momentum) - whole;
    const T lack = share * (whole + rest * (rest * first - share * last)) - gain_by(part.momentum);
    const Vec3<T> after = momentum + part.momentum;
    if (std::abs(lack) < T{1e-3} * dot(after, after)) {
      part.momentum = part.momentum + lack / (2 * dot(after, after)) * after;
    }
    return {part, std::abs(lack) / 2 *
                      kernels::inverse_sqrt(dot(after, after) + dot(change.momentum, change.momentum) +
                                            std::numeric_limits<T>::min())};
  }
};

/// The fourth-order Runge-Kutta-Nyström step, whose two middle stages share one field gather. Gathers are
/// most of the cost here, and this takes three where the swimmer's method takes seven.
template <class T, bool is_general>
CURLEW_HOST_DEVICE SubStep<T> try_sub_step(ParticleFields<T, is_general>& fields,
                                           const MeshParticle& particle, T charge, T mass, T length) {
  const ParticleElement<T>& element = fields.elements[particle.element];
  const Vec3<T> place = convert<T>(particle.place);
  const Vec3<T> momentum = convert<T>(particle.momentum);
  constexpr T tiny = std::numeric_limits<T>::min();
  const Mat3<T> straight = element.gradients;

  // A stage's velocity needs no field, so it comes first and says where to gather.
  struct Heading {
    Kinematics<T> rate;
    Vec3<T> velocity;
  };
  const auto stage_at = [&](T time, const Kinematics<T>& rate) {
    const Vec3<T> p = momentum + time * rate.momentum;
    const T square = dot(p, p);
    const T per_energy = kernels::inverse_sqrt(square + (mass * mass + tiny));
    const Mat3<T> gradients =
        fields.is_curved(element) ? fields.gradients(element, place + time * rate.position) : straight;
    return Heading{
        {gradients * (per_energy * p), {}, square * kernels::inverse_sqrt(square + tiny) * per_energy, 1},
        per_energy * p};
  };
  const auto in = [&](const EB<T>& field, Heading stage) {
    stage.rate.momentum = charge * (field.E + cross(stage.velocity, field.B));
    return stage.rate;
  };

  const T half = length / 2;
  const EB<T> at_start = fields(particle, {}, 0);
  const Kinematics<T> first = in(at_start, stage_at(0, {}));
  const Heading halfway = stage_at(half, first);
  const EB<T> at_middle = fields(particle, half / 2 * (first.position + halfway.rate.position), half);
  const Kinematics<T> second = in(at_middle, halfway);
  const Kinematics<T> third = in(at_middle, stage_at(half, second));
  const EB<T> at_end = fields(particle, length * third.position, length);
  const Kinematics<T> fourth = in(at_end, stage_at(length, third));
  Kinematics<T> mean = scaled(T{1} / 6, moved(moved(first, T{1}, fourth), T{2}, moved(second, T{1}, third)));
  mean.time = 1;
  const Kinematics<T> last = in(at_end, stage_at(length, mean));

  // The last two stages share a gather, so their difference misses the error from the field's variation. That
  // is estimated as (second difference of F)² / |F|, which is right for a jump and safe for a wave.
  const Vec3<T> bend = first.momentum - second.momentum - third.momentum + fourth.momentum;
  const T size = dot(first.momentum, first.momentum) + dot(second.momentum, second.momentum) +
                 dot(fourth.momentum, fourth.momentum);
  const T unevenness =
      dot(bend, bend) * kernels::inverse_sqrt(dot(bend, bend) + tiny) * kernels::inverse_sqrt(size + tiny);
  return {scaled(length, mean),
          first,
          last,
          length / 6 * (fourth.position - last.position),
          length / 6 * (fourth.momentum - last.momentum + unevenness * bend),
          at_start.E,
          at_end.E};
}

}  // namespace curlew::particles
