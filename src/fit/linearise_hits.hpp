// The first kernel of an iteration: it follows each trial track to its hits, and linearises them there.
#pragma once

#include "fit/approach.hpp"
#include "fit/process_noise.hpp"
#include "fit/track_model.hpp"
#include "particles/matter/matter_walk.hpp"

namespace curlew::fit {

template <class T>
struct FitRules {
  T tolerance;  ///< in metres
  T longest_path;
  particles::EnergyLoss<T> loss;
  particles::MatterView<T> matter;
};

/// A trial track on its way from the start through one leg of hits, forwards or backwards.
template <class Field>
class TrialTrack {
  using T = typename Field::Real;

 public:
  /// `outward` is -1 for the leg behind the start, and otherwise 1.
  CURLEW_HOST_DEVICE TrialTrack(const Field& field, const FitRules<T>& rules, const FitFrame& frame,
                                const FitVector& p, T mass, T outward, T whole_depth)
      : rules_(rules),
        track_(start_of(field, rules, frame, p, mass)),
        position_(frame.position_at(p)),
        least_square_(static_cast<T>(1e-4) * dot(track_.state.momentum, track_.state.momentum)),
        outward_(outward),
        whole_depth_(whole_depth) {
    if (rules.matter.exists()) {
      walk_ = {rules.matter, position_};
      track_.motion.loss = walk_.medium().loss.for_mass(mass);
    }
    track_.rate = track_.motion.rate(track_.state);
  }

  CURLEW_HOST_DEVICE const Point& position() const { return position_; }
  CURLEW_HOST_DEVICE T depth() const { return depth_; }
  CURLEW_HOST_DEVICE T momentum() const { return norm(track_.state.momentum); }

  /// Goes to the hit, and sets what the model holds of it. Adds to `noise`, unless that is null. Returns
  /// false if the track does not get there.
  CURLEW_HOST_DEVICE bool go_to(const Hit& hit, const Sensor& sensor, HitModel<T>& model, FitMatrix* noise) {
    constexpr int most_steps = 2000;
    const auto sigma = static_cast<T>(hit.sigma);
    const T first_path = track_.state.path;
    // A curved track may meet a plane anywhere, so it first goes to the strip as to a wire. A pixel's v comes
    // straight after its u.
    bool is_near = !sensor.is_plane() || (sensor.kind == Sensor::Kind::v && hit.sensor == last_sensor_ + 1);
    last_sensor_ = hit.sensor;
    for (int steps = 0;; ++steps) {
      const Vec3<T>& at = track_.state.position;
      Approach<T> next = sensor.is_plane()
                             ? Approach<T>::to_strip(sensor, hit.distance, at, track_.rate)
                             : Approach<T>::to_line(sensor.point, sensor.direction, at, track_.rate);
      is_near = is_near || std::abs(next.ahead) * track_.rate.path <= std::abs(next.distance) / 5 + sigma;
      if (sensor.is_plane() && is_near) next = Approach<T>::to_plane(sensor, hit.distance, at, track_.rate);

      const T reach = std::min(rules_.longest_path, track_.motion.field.reach(at)) / track_.rate.path;
      // The tangent knows nothing of the material that it passes.
      const bool skips_matter =
          rules_.matter.exists() && std::abs(next.ahead) * track_.rate.path >
                                        T{0.03} * std::abs(track_.state.path - first_path) + sigma;
      if (is_near && std::abs(next.ahead) < reach && !skips_matter &&
          track_.is_straight_for(next.ahead, sigma / 500)) {
        linearise(hit, sensor.is_plane(), next, model);
        return true;
      }
      if (steps == most_steps || !try_step(next.ahead, reach, noise)) return false;
    }
  }

 private:
  CURLEW_HOST_DEVICE static Transport<Field> start_of(const Field& field, const FitRules<T>& rules,
                                                      const FitFrame& frame, const FitVector& p, T mass) {
    const Vec3<double> momentum = frame.momentum_at(p);
    const Vec3<double> heading = frame.heading_at(p);
    const auto turned = [&](const Vec3<double>& axis) {
      return convert<T>(norm(momentum) / norm(heading) *
                        (axis - dot(axis, heading) / dot(heading, heading) * heading));
    };
    return {{field, rules.loss, p.at[4] < 0 ? T{-1} : T{1}, mass},
            {convert<T>(frame.position_at(p)), convert<T>(momentum), 0, 0},
            {},
            {{convert<T>(frame.u), {}},
             {convert<T>(frame.v), {}},
             {{}, turned(frame.u)},
             {{}, turned(frame.v)},
             {{}, convert<T>(-1 / p.at[4] * momentum)}},
            {rules.tolerance,  // as an angle: the position's over 1 m
             std::max(rules.tolerance, 4 * std::numeric_limits<T>::epsilon())}};
  }

  CURLEW_HOST_DEVICE void linearise(const Hit& hit, bool is_plane, const Approach<T>& approach,
                                    HitModel<T>& model) const {
    model.measured =
        is_plane ? 0 : std::max(static_cast<T>(std::abs(hit.distance)), std::numeric_limits<T>::min());
    model.weight = static_cast<T>(1 / (hit.sigma * hit.sigma));
    model.distance = approach.distance;
    model.path = track_.state.path + approach.ahead * track_.rate.path;
    for_each_parameter([&](int i) {
      const Variation<T>& own = track_.variations[i];
      model.slopes.at[i] =
          dot(approach.gradient, own.position + approach.ahead * track_.velocity_change(own));
    });
  }

  /// Returns false if the track cannot go on.
  CURLEW_HOST_DEVICE bool try_step(T ahead, T reach, FitMatrix* noise) {
    const T length = std::min(std::min(std::abs(ahead), std::min(longest_, trusted_)),
                              std::min(reach, T{0.3} * track_.rate.path / track_.bending(track_.rate)));
    if (dot(track_.state.momentum, track_.state.momentum) < least_square_ || !(length > 0)) return false;
    const particles::Step<T> step =
        track_.motion.step(track_.state, track_.rate, std::copysign(length, ahead), track_.tolerance);
    T share = track_.motion.trusted_share(track_.state, track_.rate, step, track_.tolerance);
    if (rules_.matter.exists()) {
      share = std::min(share, walk_.trusted_share(position_, arc_of(track_.state, track_.rate, step),
                                                  std::abs(step.change.path)));
    }
    trusted_ = share < 1 ? share * length : particles::endless<T>;
    if (share < 1) return true;
    if (step.error <= 1) {
      track_.take(step);
      position_ = position_ + convert<double>(step.change.position);
      if (rules_.matter.exists()) pass_matter(step, *noise);
    }
    if (!(step.error <= 1) || length == longest_) longest_ = length * step.growth();
    return true;
  }

  CURLEW_HOST_DEVICE void pass_matter(const particles::Step<T>& step, FitMatrix& noise) {
    // A stretch that is walked twice, in search of a hit, counts once.
    const T onward = outward_ * step.change.path;
    const T fresh = onward - std::min(retreat_, std::max(onward, T{0}));
    retreat_ = std::max(T{0}, retreat_ - onward);
    const particles::Medium<T>& medium = walk_.medium();
    if (fresh > 0 && medium.is_random()) {
      const Vec3<T>& p = track_.state.momentum;
      const T mean = std::sqrt(norm(p) * norm(p - step.change.momentum));
      // The direction at the start depends on the nearest material alone, whose logarithm is smaller.
      const T depth = std::min(whole_depth_, 4 * (depth_ + fresh / 2 * medium.per_radiation_length));
      InverseJacobian<T>(track_.variations, p, track_.rate)
          .add_noise(KickVariances<T>::in(medium, depth, mean, track_.motion.mass), outward_ * fresh, noise);
      depth_ += fresh * medium.per_radiation_length;
    }
    if (!walk_.arrive(position_, std::abs(step.change.path))) return;
    track_.motion.loss = walk_.medium().loss.for_mass(track_.motion.mass);
    track_.rate = track_.motion.rate(track_.state);
  }

  const FitRules<T>& rules_;
  Transport<Field> track_;
  particles::MatterWalk<T> walk_;
  Point position_;  // without the rounding of the track's own
  T least_square_;  // of the momentum, below which it has stopped
  T outward_, whole_depth_;
  T longest_ = particles::endless<T>;  // the step limit from the error control
  T trusted_ = particles::endless<T>;  // the limit from a jump, for the next try only
  T retreat_ = 0;                      // the path back from the farthest point so far
  T depth_ = 0;
  std::int32_t last_sensor_ = -1;
};

/// One item is one of the fits that are not yet done.
template <class Field>
struct LineariseHits {
  using T = typename Field::Real;
  static constexpr int threads_per_block = 64, resident_blocks = 0;
  static constexpr bool has_long_items = true;

  Field field;
  FitRules<T> rules;
  const Sensor* sensors;
  bool may_have_planes;
  const double* masses;
  FitBatch<T> batch;
  const int* items;

  CURLEW_HOST_DEVICE void operator()(std::int64_t index) const {
    const int item = items[index];
    FitProgress& progress = batch.progress[item];
    ++batch.results[item].iterations;
    // Only a track can tell in which order the hits lie. The filter needs them in that order. So do planes,
    // which a track may cross a second time on its way from one hit to another.
    const bool with_planes = has_planes(item);
    for (Pass pass = with_planes || batch.noise != nullptr ? Pass::first : Pass::last;;) {
      progress.chi2 = linearise(item, progress, pass == Pass::each_from_the_start);
      if (pass == Pass::last || std::isnan(progress.chi2) ||
          (pass == Pass::first && is_in_order(batch.track(item)))) {
        return;
      }
      if (pass == Pass::first && with_planes && std::isinf(progress.base_chi2)) {
        pass = Pass::each_from_the_start;
        continue;
      }
      progress.behind = sort(batch.track(item));
      pass = Pass::last;
    }
  }

 private:
  enum class Pass { first, each_from_the_start, last };

  CURLEW_HOST_DEVICE bool has_planes(int item) const {
    const Guess& guess = batch.guess(item);
    bool has_any = false;
    for (int hit = 0; may_have_planes && hit < guess.hit_count; ++hit) {
      has_any = has_any || sensors[batch.hits[guess.first_hit + hit].sensor].is_plane();
    }
    return has_any;
  }

  /// Returns chi2, or NaN if a hit is not reached.
  CURLEW_HOST_DEVICE double linearise(int item, FitProgress& progress, bool takes_each_from_the_start) const {
    const TrackModel<T> own = batch.track(item);
    const Hit* const hits = batch.hits + batch.guess(item).first_hit;
    FitVector trial = progress.base;
    trial.add(1, progress.step);
    double chi2 = 0;
    T depth = 0;
    for (int index = 0; index < own.count;) {
      const bool is_behind = index < own.behind;
      TrialTrack<Field> track(field, rules, FitFrame(batch.guess(item)), trial,
                              static_cast<T>(masses[item % batch.mass_count]), is_behind ? -1 : 1,
                              static_cast<T>(progress.depth));
      for (const int end = takes_each_from_the_start ? index + 1
                           : is_behind               ? own.behind
                                                     : own.count;
           index < end; ++index) {
        HitModel<T> model = own.hits[index];
        const Hit hit = hits[model.hit];
        FitMatrix* const noise = batch.noise != nullptr ? &own.noise[index] : nullptr;
        if (noise != nullptr) *noise = {};
        if (!track.go_to(hit, sensors[hit.sensor], model, noise)) {
          batch.results[item].was_stuck = true;
          batch.results[item].stuck_at = track.position();
          return std::numeric_limits<double>::quiet_NaN();
        }
        own.hits[index] = model;
        const double miss = model.measured - std::abs(model.distance);
        chi2 += model.weight * miss * miss;
      }
      depth += track.depth();
      progress.last_momentum =
          static_cast<float>(track.momentum() * std::abs(trial.at[4]) / norm(batch.guess(item).momentum));
    }
    if (depth > 0 && !takes_each_from_the_start) progress.depth = static_cast<float>(depth);
    return chi2;
  }

  CURLEW_HOST_DEVICE static bool is_in_order(const TrackModel<T>& own) {
    T farthest = 0, disorder = 0, span = 0;
    for (int hit = 0; hit < own.count; ++hit) {
      const T outward = hit < own.behind ? -own.hits[hit].path : own.hits[hit].path;
      farthest = std::max(own.starts_a_leg(hit) ? 0 : farthest, outward);
      disorder = std::max(disorder, farthest - outward);
      span = std::max(span, std::abs(outward));
    }
    return disorder <= T{1e-3} * span;
  }

  /// Returns the number of hits behind the start.
  CURLEW_HOST_DEVICE static int sort(const TrackModel<T>& own) {
    const auto precedes = [](T a, T b) { return (a < 0) != (b < 0) ? a < 0 : std::abs(a) < std::abs(b); };
    int behind = 0;
    for (int hit = 0; hit < own.count; ++hit) {
      const HitModel<T> model = own.hits[hit];
      int place = hit;
      for (; place > 0 && precedes(model.path, own.hits[place - 1].path); --place) {
        own.hits[place] = own.hits[place - 1];
      }
      own.hits[place] = model;
      behind += model.path < 0 ? 1 : 0;
    }
    return behind;
  }
};

}  // namespace curlew::fit
