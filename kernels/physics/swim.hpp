// One particle, from its start to its end.
#pragma once

#include "physics/track_ends.hpp"

namespace curlew {

struct Swimmer {
  Kinematics<double> state;  ///< its time is c t
  double charge, mass;
  SwimStatus status;
  std::int32_t points;  ///< of its trajectory
  std::int64_t tries;   ///< steps, with those that were taken back
};

struct TrackPoint {
  Kinematics<double> state;
  EB<double> fields;
};

template <class T>
struct SwimRules {
  Tolerance<T> tolerance;
  T fixed_step;    ///< a path, or 0 for steps that adapt
  T longest_path;  ///< of one step
  T longest_time;  ///< of one step; it is endless unless the fields change with time
  int most_steps;
  bool keeps_energy;  ///< there is no E and no loss
  EnergyLoss<T> loss;
  TrackEnds<T> ends;
};

template <class Field>
class Flight {
  using T = typename Field::Real;

 public:
  /// `points` may be null.
  CURLEW_HOST_DEVICE Flight(const Field& field, const SwimRules<T>& rules, const Swimmer& start,
                            TrackPoint* points)
      : motion_{field, rules.loss, static_cast<T>(start.charge), static_cast<T>(start.mass)},
        rules_(rules),
        state_(converted<T>(start.state)),
        lost_(converted<T>(moved(start.state, -1.0, converted<double>(state_)))),
        points_(points) {}

  CURLEW_HOST_DEVICE void run(Swimmer& result) {
    rate_ = motion_.rate(state_);
    result.status = fly();
    // A particle that has not moved keeps every digit.
    if (count_ > 0 || result.status == SwimStatus::stopped) result.state = precise();
    record();
    result.points = count_;
    result.tries = tries_;
  }

 private:
  template <class To, class From>
  CURLEW_HOST_DEVICE static Kinematics<To> converted(const Kinematics<From>& k) {
    return {convert<To>(k.position), convert<To>(k.momentum), static_cast<To>(k.path),
            static_cast<To>(k.time)};
  }

  CURLEW_HOST_DEVICE Kinematics<double> precise() const {
    return moved(converted<double>(state_), 1.0, converted<double>(lost_));
  }

  CURLEW_HOST_DEVICE SwimStatus fly() {
    const TrackEnds<T>& ends = rules_.ends;
    if (ends.is_outside(state_)) return SwimStatus::started_outside;
    if (state_.path >= ends.max_path) return SwimStatus::path_limit;
    if (state_.time >= ends.max_time) return SwimStatus::time_limit;
    if (!std::isfinite(dot(rate_.momentum, rate_.momentum))) return SwimStatus::bad_field;

    wanted_ = first_length();
    while (!has_ended_ && tries_ < rules_.most_steps) {
      if (has_stopped()) return SwimStatus::stopped;
      ++tries_;
      try_step();
    }
    return status_;
  }

  CURLEW_HOST_DEVICE void try_step() {
    wanted_ = limited(wanted_);
    const bool is_aimed = aimed_ > 0;
    const T length = is_aimed ? aimed_ : wanted_;
    aimed_ = 0;
    const Step<T> step = motion_.step(state_, rate_, length, rules_.tolerance);
    // A step this short is taken whatever its error, or a jump in the field would never be passed.
    const bool is_final =
        rules_.fixed_step > 0 || (length * rate_.path < rules_.tolerance.position * T{1e-3} &&
                                  !(step.change.path > rules_.tolerance.position));
    if (!is_final && !(step.error <= 1)) {
      wanted_ = length * step.growth();
      return;
    }
    if (!(step.error < endless<T>)) return end_with(SwimStatus::bad_field);
    if ((step.change.path >= clearance_ || state_.time + length >= rules_.ends.max_time) &&
        meets_an_end(step)) {
      return;
    }

    take(step);
    clearance_ -= step.change.path;
    if (rules_.keeps_energy) {
      state_.momentum = first_size_ *
                        inverse_sqrt(dot(state_.momentum, state_.momentum) + Motion<Field>::tiny) *
                        state_.momentum;
    }
    if (!is_aimed) wanted_ *= step.growth();
  }

  /// If it does, this lands on that end, or aims the next try just beyond it.
  CURLEW_HOST_DEVICE bool meets_an_end(const Step<T>& step) {
    clearance_ = rules_.ends.clearance(state_);
    const T length = step.change.time;
    if (step.change.path < clearance_ && state_.time + length < rules_.ends.max_time) return false;
    const auto [end, share] = rules_.ends.first_crossing(state_, rate_, step, count_ == 0);
    if (end < 0) return false;

    // So close to an end, a straight line is as good as a step.
    const T close = (sizeof(T) == 4 ? T{5e-4} : T{1e-6}) * wanted_;
    const bool is_nearly_there = (1 - share) * length < 2 * close;
    if (is_nearly_there) take(step);
    if (is_nearly_there || share * length < close) {
      land_on(end, 3 * close);
    } else {
      aimed_ = share * length + close;
    }
    return true;
  }

  CURLEW_HOST_DEVICE void end_with(SwimStatus status) {
    status_ = status;
    has_ended_ = true;
  }

  /// The time to go so far, also from rest.
  CURLEW_HOST_DEVICE T time_for(T path) const {
    const T acceleration = norm(rate_.momentum) * motion_.inverse_energy(state_.momentum);
    return path / (rules_.keeps_energy
                       ? rate_.path
                       : std::max(rate_.path, std::min(T{1}, std::sqrt(path * acceleration / 2))));
  }

  CURLEW_HOST_DEVICE T first_length() const {
    const T turn = T{0.1} * norm(state_.momentum) / norm(rate_.momentum);
    const T straight = time_for(std::min(rules_.longest_path, motion_.field.reach(state_.position)));
    return turn > 0 ? std::min(turn, straight) : straight;
  }

  CURLEW_HOST_DEVICE T limited(T length) const {
    if (rules_.fixed_step > 0) {
      length = time_for(rules_.fixed_step);
    } else {
      const T path = std::min(rules_.longest_path, motion_.field.reach(state_.position));
      if (length * rate_.path > path) length = path / rate_.path;
    }
    // Friction turns round with the momentum, so no step may pass through rest.
    if (motion_.loss.exists() && motion_.charge != 0) {
      const T braking = -dot(rate_.momentum, state_.momentum);
      if (braking > 0) length = std::min(length, T{0.9} * dot(state_.momentum, state_.momentum) / braking);
    }
    return std::min(length, rules_.longest_time);
  }

  CURLEW_HOST_DEVICE bool has_stopped() {
    if (!motion_.loss.exists() && rate_.path > 0) return false;
    const T size = norm(state_.momentum);
    const T friction = motion_.loss(size, motion_.charge, motion_.mass);
    const T kinetic = size * size / (1 / motion_.inverse_energy(state_.momentum) + motion_.mass);
    if (size > 0 &&
        (kinetic > friction * rules_.tolerance.position / 1000 || dot(rate_.momentum, state_.momentum) > 0)) {
      return false;
    }
    state_.momentum = lost_.momentum = {};
    rate_ = motion_.rate(state_);
    const bool may_wake = friction == 0 && motion_.charge != 0 && rules_.longest_time < endless<T>;
    return norm(rate_.momentum) <= friction && !may_wake;
  }

  CURLEW_HOST_DEVICE void take(const Step<T>& step) {
    record();
    // Compensated sums keep a long track's digits in single precision.
    const Kinematics<T> change = moved(step.change, T{1}, lost_);
    const Kinematics<T> next = moved(state_, T{1}, change);
    lost_ = moved(change, T{-1}, moved(next, T{-1}, state_));
    lost_.momentum = {};
    state_ = next;
    rate_ = step.final_rate;
  }

  CURLEW_HOST_DEVICE void land_on(int end, T most) {
    const auto gap = rules_.ends.gap(end, state_, rate_);
    const T beyond = gap.slope != 0 ? std::clamp(-gap.value / gap.slope, count_ == 0 ? 0 : -most, most) : 0;
    if (beyond != 0 && count_ == 0) record();
    state_ = moved(state_, beyond, rate_);
    end_with(rules_.ends.status(end));
  }

  CURLEW_HOST_DEVICE void record() {
    if (points_ != nullptr) {
      const EB<T> fields = motion_.field(state_.position, state_.time);
      points_[count_] = {precise(), {convert<double>(fields.E), convert<double>(fields.B)}};
    }
    ++count_;
  }

  Motion<Field> motion_;
  const SwimRules<T>& rules_;
  Kinematics<T> state_;
  Kinematics<T> lost_;  // to rounding
  Kinematics<T> rate_{};
  TrackPoint* points_;
  T first_size_ = norm(state_.momentum);
  T wanted_ = 0;     // the next step, as the error allows
  T aimed_ = 0;      // a shorter one, to land on an end
  T clearance_ = 0;  // a path that meets none
  SwimStatus status_ = SwimStatus::step_limit;
  bool has_ended_ = false;
  int count_ = 0;
  int tries_ = 0;
};

/// One item is one particle. To record trajectories, it is run again from the same starts.
template <class Field>
struct Swim {
  Field field;
  SwimRules<typename Field::Real> rules;
  Swimmer* swimmers;
  const std::int64_t* first_points;  ///< null unless they are recorded
  TrackPoint* points;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    Flight<Field>(field, rules, swimmers[item],
                  first_points != nullptr ? points + first_points[item] : nullptr)
        .run(swimmers[item]);
  }
};

}  // namespace curlew
