// Tracks one particle through the applied fields, from its start to its end.
#pragma once

#include "particles/tracking/matter_passage.hpp"

namespace curlew::particles {

template <class T>
struct SwimRules {
  Tolerance<T> tolerance;
  T most_tightening;  ///< the factor by which the tolerance may shrink along a long track
  T fixed_step;       ///< a path length, or 0 for adaptive steps
  T longest_path;     ///< of one step
  T longest_time;     ///< of one step
  int most_steps;
  bool fields_change;  ///< with time
  double max_path, max_time;

  EnergyLoss<T> loss;
  TrackEnds<T> ends;  ///< each flight sets its own limits
  MatterRules<T> matter{};
};

/// What acts on the particles. Each case has a kernel of its own.
enum class Regime {
  coasting,  ///< B alone
  forced,    ///< E or a mean energy loss too
  in_matter
};

template <class Field, Regime regime>
class Flight {
  using T = typename Field::Real;
  static constexpr bool coasts = regime == Regime::coasting, in_matter = regime == Regime::in_matter;

  struct Vacuum {
    CURLEW_HOST_DEVICE Vacuum(const MatterRules<T>& /*rules*/, const Swimmer& /*start*/) {}
  };

 public:
  /// `points` may be null.
  CURLEW_HOST_DEVICE Flight(const Field& field, const SwimRules<T>& rules, const Swimmer& start,
                            TrackPoint* points)
      : motion_{field, rules.loss, static_cast<T>(start.charge), static_cast<T>(start.mass)},
        rules_(rules),
        ends_(rules.ends),
        start_(start.state),
        state_{convert<T>(start_.position), convert<T>(start_.momentum), 0, 0},
        lost_{convert<T>(start_.position - convert<double>(state_.position)),
              convert<T>(start_.momentum - convert<double>(state_.momentum)), 0, 0},
        points_(points),
        matter_(rules.matter, start) {
    // Path and time count from this flight's start, so that large initial values cost no precision.
    ends_.max_path = static_cast<T>(rules.max_path - start_.path);
    ends_.max_time = static_cast<T>(rules.max_time - start_.time);
    align_the_field();
    if constexpr (in_matter) motion_.loss = matter_.walk.medium().loss.for_mass(motion_.mass);
    motion_.first_per_energy = motion_.inverse_energy(state_.momentum);
    motion_.first_speed = first_size_ * motion_.first_per_energy;
  }

  CURLEW_HOST_DEVICE void run(Swimmer& result) {
    rate_ = motion_.rate(state_);
    result.status = fly();
    if constexpr (in_matter) {
      set_momentum(matter_.end_step(precise().momentum));
      result.depth = matter_.depth();
    }
    const bool has_moved = count_ > 0 || result.status == SwimStatus::stopped;
    record();
    if (has_moved) result.state = precise();  // otherwise the start keeps its double precision
    result.points = count_;
    result.tries = tries_;
    result.is_coarse = is_coarse_;
    result.peak_momentum = static_cast<float>(coasts ? first_size_ : std::sqrt(peak_square_));
    if constexpr (Field::is_general) {
      if (points_ == nullptr) motion_.field.count_the_track();  // a recorded track was counted already
    }
  }

 private:
  /// Passes the compensation terms to a general field, so that it is sampled at the precise position.
  CURLEW_HOST_DEVICE void align_the_field() {
    if constexpr (Field::is_general) {
      motion_.field.origin = convert<double>(lost_.position);
      motion_.field.epoch = start_.time + lost_.time;
    }
  }

  CURLEW_HOST_DEVICE Kinematics<double> precise() const {
    return {convert<double>(state_.position) + convert<double>(lost_.position),
            convert<double>(state_.momentum) + convert<double>(lost_.momentum),
            start_.path + state_.path + lost_.path, start_.time + state_.time + lost_.time};
  }

  CURLEW_HOST_DEVICE void set_momentum(const Point& momentum) {
    state_.momentum = convert<T>(momentum);
    lost_.momentum = convert<T>(momentum - convert<double>(state_.momentum));
  }

  CURLEW_HOST_DEVICE SwimStatus fly() {
    if (ends_.is_outside(state_)) return SwimStatus::started_outside;
    if (state_.path >= ends_.max_path) return SwimStatus::path_limit;
    if (state_.time >= ends_.max_time) return SwimStatus::time_limit;
    if (!std::isfinite(dot(rate_.momentum, rate_.momentum))) return SwimStatus::bad_field;

    if (coasts && first_size_ == 0) return SwimStatus::stopped;

    wanted_ = first_length();
    if constexpr (in_matter) plan_in_matter(true);
    while (!has_ended_) {
      // On a GPU, lanes leave the inner loop one by one, and then locate their ends without divergence.
      Step<T> step{};
      while (!has_ended_ && !try_step(step)) {
      }
      if (!has_ended_ && !meets_an_end(step)) go_on(step);
    }
    return status_;
  }

  /// Tries one step. Returns true, without taking it, if it is accurate but may cross an end.
  CURLEW_HOST_DEVICE bool try_step(Step<T>& step) {
    if (tries_ >= rules_.most_steps) return end_with(SwimStatus::step_limit);
    if (!coasts && has_stopped()) return end_with(SwimStatus::stopped);
    ++tries_;
    wanted_ = limited(wanted_);
    const T length = aimed_ > 0 ? aimed_ : wanted_;
    step = motion_.step(state_, rate_, length, rules_.tolerance);
    step.error *= tightening() * tightening();
    T share = motion_.trusted_share(state_, rate_, step, rules_.tolerance);
    if constexpr (in_matter) {
      share = std::min(share, matter_.walk.trusted_share(precise().position, arc_of(state_, rate_, step),
                                                         step.change.path));
    }
    if (share < 1) {
      aimed_ = share * length;
      // The error may come from beyond the trusted part, so it is a poor guide to later steps.
      if (step.error > 1) wanted_ = std::max(aimed_, wanted_ / 2);
      return false;
    }
    if (!(step.error <= 1) && !puts_up_with(step, length)) return false;

    clearance_ -= step.change.path;
    if (clearance_ <= 0) clearance_ = ends_.clearance_after(state_, step.change);
    if (!(clearance_ > 0 && state_.path + step.change.path < ends_.max_path &&
          state_.time + length < ends_.max_time)) {
      clearance_ = 0;
      return true;
    }
    go_on(step);
    return false;
  }

  /// Each step damps an orbit a little, and these errors add up. Dividing the tolerance by the count of steps
  /// lets their sum grow only as its logarithm, and costs short tracks nothing.
  CURLEW_HOST_DEVICE T tightening() const {
    constexpr T steps_of_a_short_track = 200;
    return std::clamp(static_cast<T>(tries_) * (1 / steps_of_a_short_track), T{1}, rules_.most_tightening);
  }

  /// Whether to accept a step whose error is too large. If not, this shortens the next try or ends the
  /// flight.
  CURLEW_HOST_DEVICE bool puts_up_with(const Step<T>& step, T length) {
    // A step this short is taken whatever its error, or a jump in the field might never be passed.
    const bool is_shortest = !(length > time_for(rules_.tolerance.position * T{1e-3})) &&
                             !(step.change.path > rules_.tolerance.position);
    const bool is_finite = step.error < endless<T>;
    if (is_shortest) {
      if (!is_finite) end_with(SwimStatus::bad_field);
      return is_finite;
    }
    if (rules_.fixed_step > 0 && is_finite) {
      const Vec3<T>& p = state_.momentum;
      if (length * norm(cross(kernels::inverse_sqrt(dot(p, p)) * p, rate_.momentum)) > norm(p)) {
        is_coarse_ = true;
      }
      return true;
    }
    wanted_ = length * step.growth();
    aimed_ = rules_.fixed_step > 0 ? wanted_ : 0;
    return false;
  }

  CURLEW_HOST_DEVICE void go_on(const Step<T>& step) {
    take(step);
    if (coasts) {
      state_.momentum = first_size_ *
                        kernels::inverse_sqrt(dot(state_.momentum, state_.momentum) + Motion<Field>::tiny) *
                        state_.momentum;
    }
    if (aimed_ == 0) wanted_ *= step.growth();
    aimed_ = 0;
    if constexpr (in_matter) {
      set_momentum(matter_.end_step(precise().momentum));
      const bool is_new = matter_.walk.arrive(precise().position, step.change.path);
      if (is_new) motion_.loss = matter_.walk.medium().loss.for_mass(motion_.mass);
      plan_in_matter(is_new);
    }
  }

  /// Limits the next step to what the medium allows, and makes the first of its two turns.
  CURLEW_HOST_DEVICE void plan_in_matter(bool is_in_a_new_medium) {
    if (matter_.has_left(precise().position, state_.momentum)) {
      end_with(SwimStatus::left_volume);
      return;
    }
    longest_in_matter_ = endless<T>;
    if (!is_in_a_new_medium && !matter_.is_random()) return;
    const EB<T> fields = motion_.fields_at(state_);
    rate_ = motion_.rate_in(fields, state_.momentum);
    if (!matter_.is_random()) return;

    longest_in_matter_ =
        std::max(rules_.tolerance.position / 1000, matter_.longest_path(state_, rate_, fields.B));
    const Step<T> straight{scaled(limited(wanted_), rate_), rate_, 0};
    const double share = std::min<double>(
        matter_.walk.free_share(precise().position, convert<double>(straight.change.position)),
        ends_.first_crossing(state_, rate_, straight).share);
    set_momentum(matter_.begin_step(precise().momentum, share * straight.change.path));
    rate_ = motion_.rate_in(fields, state_.momentum);
  }

  /// Whether the step crosses an end. If so, this lands on it, or aims the next try just beyond it.
  CURLEW_HOST_DEVICE bool meets_an_end(const Step<T>& step) {
    const auto [end, share] = ends_.first_crossing(state_, rate_, step);
    if (end < 0) return false;

    // Within `close` of an end, linear extrapolation is as accurate as a step.
    const T length = step.change.time;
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

  CURLEW_HOST_DEVICE bool end_with(SwimStatus status) {
    status_ = status;
    has_ended_ = true;
    return true;
  }

  /// Estimates the time to cover `path`, even from rest.
  CURLEW_HOST_DEVICE T time_for(T path) const {
    if (coasts) return path * (1 / motion_.first_speed);
    const T acceleration = norm(rate_.momentum) * motion_.inverse_energy(state_.momentum);
    return path / std::max(rate_.path, std::min(T{1}, std::sqrt(path * acceleration / 2)));
  }

  CURLEW_HOST_DEVICE T first_length() const {
    const T turn = T{0.1} * norm(state_.momentum) / norm(rate_.momentum);
    const T straight = time_for(std::min(rules_.longest_path, motion_.field.reach(state_.position)));
    return turn > 0 ? std::min(turn, straight) : straight;
  }

  CURLEW_HOST_DEVICE T limited(T length) const {
    const T reach = motion_.field.reach(state_.position);
    if (rules_.fixed_step > 0) {
      length = time_for(std::min(rules_.fixed_step, reach));
    } else if (const T path = std::min(rules_.longest_path, reach); length * rate_.path > path) {
      length = coasts ? time_for(path) : path / rate_.path;
    }
    if (in_matter && longest_in_matter_ < endless<T>) length = std::min(length, time_for(longest_in_matter_));
    // Friction reverses with the momentum, so no step may pass through rest.
    if (!coasts && motion_.loss.exists() && motion_.charge != 0) {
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
    const bool may_wake = friction == 0 && motion_.charge != 0 && rules_.fields_change;
    return norm(rate_.momentum) <= friction && !may_wake;
  }

  CURLEW_HOST_DEVICE void take(const Step<T>& step) {
    record();
    if constexpr (Field::is_general) {
      if (motion_.charge != 0) {
        motion_.field.follow(convert<double>(state_.position), convert<double>(step.change.position));
      }
    }
    // Kahan summation keeps a long track accurate in single precision.
    const Kinematics<T> change = moved(step.change, T{1}, lost_);
    const Kinematics<T> next = moved(state_, T{1}, change);
    lost_ = moved(change, T{-1}, moved(next, T{-1}, state_));
    if (!in_matter) lost_.momentum = {};  // A thin layer's loss may be below the rounding.
    state_ = next;
    rate_ = step.final_rate;
    if constexpr (in_matter) matter_.add_path(step.change.path);
    if (!coasts) peak_square_ = std::max(peak_square_, dot(next.momentum, next.momentum));
    align_the_field();
  }

  CURLEW_HOST_DEVICE void land_on(int end, T most) {
    const auto gap = ends_.gap(end, state_, rate_);
    const T beyond = gap.slope != 0 ? std::clamp(-gap.value / gap.slope, count_ == 0 ? 0 : -most, most) : 0;
    if (beyond != 0 && count_ == 0) record();
    [[maybe_unused]] const Point momentum = precise().momentum + convert<double>(beyond * rate_.momentum);
    state_ = moved(state_, beyond, rate_);
    if constexpr (in_matter) {
      set_momentum(momentum);
      matter_.add_path(beyond * rate_.path);
    }
    end_with(ends_.status(end));
  }

  CURLEW_HOST_DEVICE void record() {
    if (points_ != nullptr) {
      const EB<T> fields = motion_.field(state_.position, state_.time);
      points_[count_] = {precise(), {convert<double>(fields.E), convert<double>(fields.B)}};
    }
    ++count_;
  }

  Motion<Field, coasts> motion_;
  const SwimRules<T>& rules_;
  TrackEnds<T> ends_;
  const Kinematics<double>& start_;
  Kinematics<T> state_;
  Kinematics<T> lost_;  // the compensation of the Kahan sums
  Kinematics<T> rate_{};
  TrackPoint* points_;
  std::conditional_t<in_matter, MatterPassage<T>, Vacuum> matter_;
  T longest_in_matter_ = endless<T>;  // the next step's path
  T first_size_ = norm(state_.momentum);
  T peak_square_ = first_size_ * first_size_;
  T wanted_ = 0;     // the next step's length, from the error control
  T aimed_ = 0;      // a shorter length, to land on an end or stop at a jump
  T clearance_ = 0;  // a path length within which no end lies
  SwimStatus status_ = SwimStatus::step_limit;
  bool has_ended_ = false;
  bool is_coarse_ = false;
  int count_ = 0;
  int tries_ = 0;
};

/// One item is one particle. To record trajectories, it is run again from the same starts.
template <class Field, Regime regime>
struct Swim {
  // A GPU block lasts as long as its longest track, so blocks are small.
  static constexpr int threads_per_block = 64;
  static constexpr int resident_blocks =
      regime == Regime::coasting && std::is_same_v<Field, SolenoidField<float>> ? 10 : 0;
  static constexpr bool has_long_items = regime == Regime::in_matter;

  Field field;
  SwimRules<typename Field::Real> rules;
  Swimmer* swimmers;
  const std::int64_t* first_points;  ///< null unless trajectories are recorded
  TrackPoint* points;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    Flight<Field, regime>(field, rules, swimmers[item],
                          first_points != nullptr ? points + first_points[item] : nullptr)
        .run(swimmers[item]);
  }
};

}  // namespace curlew::particles
