// One track's fit to the drift distances of its hits, by Gauss-Newton steps that are halved until chi2 falls.
//
// The parameters are the offsets u and v in the plane through the guess, normal to its momentum; the slopes
// of the direction along u and v; and q/p, in units of 1 over the guess's momentum.
#pragma once

#include "fit/linear_fit.hpp"

namespace curlew::fit {

enum class FitStatus : std::int32_t {
  converged,
  too_few_hits,
  no_guess,
  no_curvature,
  undetermined,
  hits_not_reached,
  not_converged
};

struct Wire {
  Point point;
  Vec3<double> direction;  ///< of length 1
};

struct Hit {
  std::int32_t wire;
  double distance, sigma;
};

struct Guess {
  Point position;
  Vec3<double> momentum;
  double charge;
  std::int64_t first_hit;
  std::int32_t hit_count;
};

struct FitResult {
  FitStatus status;
  std::int32_t iterations;
  double chi2;
  FitVector parameters;
  FitVector covariance[fit_parameters];
  bool was_stuck;  ///< tracking failed at `stuck_at` in some iteration
  Point stuck_at;
};

/// The reference plane through a guess. u is along z × normal, or along x where that vanishes.
struct FitFrame {
  Point origin;
  Vec3<double> normal, u, v;
  double momentum;

  CURLEW_HOST_DEVICE explicit FitFrame(const Guess& guess)
      : origin(guess.position), normal{}, u{1, 0, 0}, v{}, momentum(norm(guess.momentum)) {
    normal = 1 / momentum * guess.momentum;
    if (const double across = std::hypot(normal.x, normal.y); across > 0) {
      u = {-normal.y / across, normal.x / across, 0};
    }
    v = cross(normal, u);
  }

  CURLEW_HOST_DEVICE Point position_at(const FitVector& p) const {
    return origin + p.at[0] * u + p.at[1] * v;
  }
  CURLEW_HOST_DEVICE Vec3<double> heading_at(const FitVector& p) const {
    return normal + p.at[2] * u + p.at[3] * v;
  }
  CURLEW_HOST_DEVICE Vec3<double> momentum_at(const FitVector& p) const {
    return momentum / (std::abs(p.at[4]) * norm(heading_at(p))) * heading_at(p);
  }
};

template <class T>
struct FitRules {
  T tolerance;  ///< in metres
  T longest_path;
  particles::EnergyLoss<T> loss;
};

/// One item is one track under one mass hypothesis.
template <class Field>
struct FitTracks {
  using T = typename Field::Real;

  Field field;
  FitRules<T> rules;
  const Wire* wires;
  const Guess* guesses;
  const Hit* hits;
  const double* masses;
  int mass_count;
  HitModel<T>* models;  ///< scratch: [track][hypothesis][hit]
  double* residuals;    ///< indexed as `models`: the measured distance minus the track's
  FitResult* results;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const Guess guess = guesses[item / mass_count];
    const std::int64_t first = guess.first_hit * mass_count + item % mass_count * guess.hit_count;
    FitResult& result = results[item];
    result = {};
    result.status = fit(guess, static_cast<T>(masses[item % mass_count]), {models + first, guess.hit_count},
                        residuals + first, result);
  }

 private:
  CURLEW_HOST_DEVICE FitStatus fit(const Guess& guess, T mass, const HitModels<T>& own, double* own_residuals,
                                   FitResult& result) const {
    if (guess.hit_count <= fit_parameters) return FitStatus::too_few_hits;
    const FitFrame frame(guess);
    if (!(frame.momentum > 0 && std::isfinite(frame.momentum + norm(frame.origin) + guess.charge) &&
          guess.charge != 0)) {
      return FitStatus::no_guess;
    }

    constexpr int most_iterations = 50;
    constexpr double settled = 0.01;  // a fall in chi2 that is a step of 0.1 σ
    FitVector base{{0, 0, 0, 0, guess.charge < 0 ? -1.0 : 1.0}};
    FitVector step{};
    double base_chi2 = particles::endless<double>;
    double promised = 0;
    while (result.iterations++ < most_iterations) {
      FitVector trial = base;
      for (int i = 0; i < fit_parameters; ++i) trial.at[i] += step.at[i];
      const double chi2 = model_hits(frame, trial, mass, hits + guess.first_hit, own, result);
      if (base_chi2 == particles::endless<double> && !(chi2 < base_chi2)) {
        base.at[4] /= 1.25;  // the guess stops short of its hits, so raise its momentum
        continue;
      }
      // The integrator's noise may outweigh a small fall in chi2.
      if (!(chi2 < base_chi2 + (promised < 1 ? 1 : 0))) {
        for (double& part : step.at) part /= 2;
        promised /= 2;
        continue;
      }
      base = trial;
      base_chi2 = chi2;

      const LinearFit<T> linear(own);
      if (const FitStatus flaw = flaw_of(linear); flaw != FitStatus::converged) return flaw;
      const auto solution = linear.solve();
      step = solution.step;
      promised = chi2 - solution.chi2;
      if (promised > settled) continue;

      return conclude(base, linear, solution, own, own_residuals, result);
    }
    return base_chi2 == particles::endless<double> ? FitStatus::hits_not_reached : FitStatus::not_converged;
  }

  /// Why the fit is ill-determined, or `converged` if it is not.
  CURLEW_HOST_DEVICE static FitStatus flaw_of(const LinearFit<T>& linear) {
    constexpr double hopeless = 1e6;
    if (linear.undetermined() == 4 || (linear.undetermined() < 0 && linear.covariance(4, 4) > hopeless)) {
      return FitStatus::no_curvature;
    }
    const bool is_open = linear.undetermined() >= 0 || linear.covariance(2, 2) + linear.covariance(3, 3) > 1;
    return is_open ? FitStatus::undetermined : FitStatus::converged;
  }

  CURLEW_HOST_DEVICE static FitStatus conclude(const FitVector& base, const LinearFit<T>& linear,
                                               const typename LinearFit<T>::Solution& solution,
                                               const HitModels<T>& own, double* own_residuals,
                                               FitResult& result) {
    result.chi2 = solution.chi2;
    for (int i = 0; i < fit_parameters; ++i) {
      result.parameters.at[i] = base.at[i] + solution.step.at[i];
      for (int j = 0; j < fit_parameters; ++j) result.covariance[i].at[j] = linear.covariance(i, j);
    }
    for (int hit = 0; hit < own.count; ++hit) {
      own_residuals[hit] = own[hit].measured - std::abs(own[hit].predicted(solution.step));
    }
    return linear.covariance(4, 4) < result.parameters.at[4] * result.parameters.at[4]
               ? FitStatus::converged
               : FitStatus::no_curvature;
  }

  CURLEW_HOST_DEVICE Transport<Field> start_of(const FitFrame& frame, const FitVector& p, T mass) const {
    const Vec3<double> momentum = frame.momentum_at(p);
    const Vec3<double> heading = frame.heading_at(p);
    const auto turned = [&](const Vec3<double>& axis) {
      return convert<T>(norm(momentum) / norm(heading) *
                        (axis - dot(axis, heading) / dot(heading, heading) * heading));
    };
    Transport<Field> track{{field, rules.loss, p.at[4] < 0 ? T{-1} : T{1}, mass},
                           {convert<T>(frame.position_at(p)), convert<T>(momentum), 0, 0},
                           {},
                           {{convert<T>(frame.u), {}},
                            {convert<T>(frame.v), {}},
                            {{}, turned(frame.u)},
                            {{}, turned(frame.v)},
                            {{}, convert<T>(-1 / p.at[4] * momentum)}},
                           {rules.tolerance,  // as an angle: the position's over 1 m
                            std::max(rules.tolerance, 4 * std::numeric_limits<T>::epsilon())}};
    track.rate = track.motion.rate(track.state);
    return track;
  }

  /// Tracks to each hit's point of closest approach in turn, forwards or backwards, and linearises the hit
  /// there. Returns chi2, or NaN if a hit is not reached.
  CURLEW_HOST_DEVICE double model_hits(const FitFrame& frame, const FitVector& parameters, T mass,
                                       const Hit* own_hits, const HitModels<T>& own,
                                       FitResult& result) const {
    constexpr int most_steps_a_hit = 2000;
    Transport<Field> track = start_of(frame, parameters, mass);
    T longest = particles::endless<T>;  // the step limit from the error control
    T trusted = particles::endless<T>;  // the limit from a jump, for the next try only
    double chi2 = 0;
    int steps = 0;
    for (int index = 0; index < own.count;) {
      const Hit hit = own_hits[index];
      const Wire wire = wires[hit.wire];
      const Vec3<T> along = convert<T>(wire.direction);
      const auto across = [&](const Vec3<T>& a) { return a - dot(a, along) * along; };
      const Vec3<double> from_point = convert<double>(track.state.position) - wire.point;
      const Vec3<T> offset = convert<T>(from_point - dot(from_point, wire.direction) * wire.direction);
      const Vec3<T> velocity = across(track.rate.position);
      const T bending = track.bending(track.rate);
      const T square = dot(velocity, velocity);
      const bool is_parallel = square < T{1e-8} * track.rate.path * track.rate.path;
      const T ahead = is_parallel ? 0 : -dot(offset, velocity) / square;

      const T reach =
          std::min(rules.longest_path, track.motion.field.reach(track.state.position)) / track.rate.path;

      if (std::abs(ahead) < reach && track.is_straight_for(ahead, static_cast<T>(hit.sigma) / 500)) {
        const Vec3<T> normal =
            is_parallel ? kernels::inverse_sqrt(dot(offset, offset) + particles::Motion<Field>::tiny) * offset
                        : kernels::inverse_sqrt(square) * cross(velocity, along);
        HitModel<T> model{static_cast<T>(std::abs(hit.distance)),
                          static_cast<T>(1 / (hit.sigma * hit.sigma)),
                          dot(normal, offset),
                          {},
                          0};
        CURLEW_UNROLL
        for (int i = 0; i < fit_parameters; ++i) {
          model.slopes[i] =
              dot(normal, track.variations[i].position + ahead * track.velocity_change(track.variations[i]));
        }
        const double miss = model.measured - std::abs(model.distance);
        chi2 += model.weight * miss * miss;
        own[index++] = model;
        steps = 0;
        continue;
      }

      const T length = std::min(std::min(std::abs(ahead), std::min(longest, trusted)),
                                std::min(reach, T{0.3} * track.rate.path / bending));
      const bool has_stopped = dot(track.state.momentum, track.state.momentum) *
                                   static_cast<T>(parameters.at[4] * parameters.at[4]) <
                               static_cast<T>(1e-4 * frame.momentum * frame.momentum);
      if (++steps > most_steps_a_hit || has_stopped || !(length > 0)) {
        result.was_stuck = true;
        result.stuck_at = convert<double>(track.state.position);
        return std::numeric_limits<double>::quiet_NaN();
      }
      const particles::Step<T> step =
          track.motion.step(track.state, track.rate, std::copysign(length, ahead), track.tolerance);
      const T share = track.motion.trusted_share(track.state, track.rate, step, track.tolerance);
      trusted = share < 1 ? share * length : particles::endless<T>;
      if (share < 1) continue;
      if (step.error <= 1) track.take(step);
      if (!(step.error <= 1) || length == longest) longest = length * step.growth();
    }
    return chi2;
  }
};

}  // namespace curlew::fit
