// The particle push of the particle-in-cell (PIC) cycle.
#pragma once

#include "particles/push/deposit.hpp"
#include "particles/push/live_screens.hpp"
#include "particles/push/live_tally.hpp"
#include "particles/push/sub_step.hpp"

namespace curlew::particles {

template <class T>
struct PushRules {
  Tolerance<T> tolerance;
  T velocity_tolerance;  ///< the error that adds up to the position's tolerance over the run
  T longest_path;
  int most_sub_steps;
  const TrackEnds<double>* ends;  ///< the limits of the tracking volume, or null
  bool scales_applied_fields;     ///< whether a kind's level is for those, and not for the solver's field
};

/// Advances each particle in adaptive sub-steps to the end of the solver's step, or to another rank. Each
/// item is one particle. Only the general variant handles track limits, tallies, screens and levels.
template <class T, bool is_general>
struct Push {
  static constexpr int threads_per_block = 64, resident_blocks = sizeof(T) == 4 && !is_general ? 8 : 4;

  ParticleFields<T, is_general> fields;
  PushRules<T> rules;
  const ParticleKind* kinds;
  const PeriodicMap* periodic_maps;
  kernels::SummedVector<T>* moments;
  const LiveTally* tallies;
  int tally_count;
  const LiveScreens* screens;
  int screens_count;
  MeshParticle* particles;
  int first, items;
  const SlotCounts*
      slots;  ///< null if the host knows the count; otherwise an item may take several particles
  int *leavers, *leaver_count;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const int end = slots != nullptr ? slots->used : first + items;
    for (std::int64_t slot = first + item; slot < end; slot += items) advance(static_cast<int>(slot));
  }

  CURLEW_HOST_DEVICE void advance(int slot) const {
    MeshParticle particle = particles[slot];
    if (particle.fate != Fate::flying) return;
    ParticleFields<T, is_general> own_fields = fields;
    const ParticleKind kind = kinds[particle.kind];
    if (kind.charge == 0) own_fields.applied.sum = nullptr;  // A neutral may cross gaps in that field.
    if constexpr (is_general) {
      (rules.scales_applied_fields ? own_fields.applied.level : own_fields.level) = kind.level;
    }
    T trusted = endless<T>;
    for (int tries = 0; particle.fate == Fate::flying && fields.until > particle.time; ++tries) {
      if (tries >= rules.most_sub_steps) end(particle, SwimStatus::step_limit);
      if (particle.fate == Fate::flying) try_to_move(particle, kind, own_fields, trusted);
    }
    if constexpr (is_general) own_fields.applied.count_the_track();
    particles[slot] = particle;
    if (particle.fate == Fate::leaving) leavers[kernels::take_a_number(*leaver_count)] = slot;
  }

 private:
  /// A particle on a face changes element only this far outside, or rounding would toss it back and forth.
  static constexpr T slack = static_cast<T>(sizeof(T) == 4 ? 2e-6 : 1e-9);

  struct Exit {
    int face;  ///< -1 for none
    T share;
  };

  CURLEW_HOST_DEVICE static void end(MeshParticle& particle, SwimStatus status) {
    particle.fate = Fate::ended;
    particle.status = status;
  }

  /// Tries one sub-step. `trusted` limits its length, and is updated for the next.
  CURLEW_HOST_DEVICE void try_to_move(MeshParticle& particle, const ParticleKind& kind,
                                      ParticleFields<T, is_general>& own_fields, T& trusted) const {
    const ParticleElement<T>& element = fields.elements[particle.element];
    const auto rest = static_cast<T>(fields.until - particle.time);
    const T length = std::min(std::min(rest, trusted), longest_for(particle, kind, element));
    const bool is_cut_short = length == rest || length == trusted;
    const SubStep<T> step =
        try_sub_step(own_fields, particle, static_cast<T>(kind.charge), static_cast<T>(kind.mass), length);
    const T per_allowed = per_allowed_momentum(step, particle, static_cast<T>(kind.mass));
    const T error = error_of(step, per_allowed, element);
    if constexpr (is_general) {
      const T share =
          own_fields.applied.sum != nullptr ? trusted_share(step, particle, kind, per_allowed) : 1;
      trusted = endless<T>;
      if (share < 1) {
        trusted = share * length;
        return;
      }
    }
    const T growth = Step<T>{{}, {}, error}.growth();
    // A step this short is taken whatever its error, or a jump in an applied field would never be passed.
    const bool is_good = error <= 1 || length < rules.tolerance.position * T{1e-3};
    if (!is_good || !is_cut_short) particle.wanted = static_cast<float>(length * growth);
    if (!is_good) return;
    if (!(error < endless<T>)) return end(particle, SwimStatus::bad_field);

    Exit exit = exit_of(step, particle.place);
    typename SubStep<T>::Part part{step.change, 0};
    if (exit.share < 1) part = step.up_to(exit.share, convert<T>(particle.momentum));
    if (exit.share > T{0.05} && exit.share < T{0.9} && part.doubt * per_allowed > 1) {
      // A cubic is poor in the middle of a long step, so the next try ends just beyond the face.
      particle.wanted = static_cast<float>(T{1.03} * exit.share * length);
      return;
    }
    const MeshParticle before = particle;
    if constexpr (is_general) {
      if (rules.ends != nullptr && is_shown(kind.role)) seek_an_end(step, kind, exit, particle);
      if (particle.fate == Fate::ended) part = step.up_to(exit.share, convert<T>(particle.momentum));
    }
    const Kinematics<T>& change = part.change;
    particle.place = particle.place + convert<double>(change.position);
    particle.momentum = particle.momentum + convert<double>(change.momentum);
    particle.path += change.path;
    particle.time = change.time < rest ? particle.time + change.time : fields.until;
    if (exit.face >= 0) {
      put_on(exit.face, element, kind, step.first_e + exit.share * (step.last_e - step.first_e), particle);
    }
    follow_up(before, particle, kind, own_fields, exit.face);
    if (exit.face >= 0 && particle.fate == Fate::flying) cross(exit.face, element, particle);
  }

  /// Deposits and scores a move, which has ended on `face` unless that is negative.
  CURLEW_HOST_DEVICE void follow_up(const MeshParticle& before, MeshParticle& particle,
                                    const ParticleKind& kind, ParticleFields<T, is_general>& own_fields,
                                    int face) const {
    if (kind.drives) {
      deposit(fields.order, moments + std::int64_t{particle.element} * fields.terms,
              convert<T>(0.5 * (before.place + particle.place)), convert<T>(particle.place - before.place),
              static_cast<T>(kind.charge * particle.weight));
    }
    if constexpr (is_general) {
      score(before, particle, kind);
      if (own_fields.applied.sum != nullptr && own_fields.applied.sum->mode_count > 0) {
        const Point from = state_of(before).position;
        own_fields.applied.follow(from, state_of(particle).position - from);
      }
      if (rules.ends != nullptr && face >= 0 && is_shown(kind.role)) stop_on_a_plane(before, particle);
    }
  }

  CURLEW_HOST_DEVICE T trusted_share(const SubStep<T>& step, const MeshParticle& particle,
                                     const ParticleKind& kind, T per_allowed) const {
    const ParticleElement<T>& element = fields.elements[particle.element];
    const Point move = convert<double>(step.change.position);
    // Far outside its element, a step is too long anyway, and says nothing about the track.
    if (!(dot(move, move) < 1)) return 1;
    const auto in_space = [&](double share, const Vec3<T>& v) {
      if (!fields.is_curved(element)) return element.edges * convert<double>(v);
      return convert<double>(inverse(fields.gradients(element, convert<T>(particle.place + share * move))) *
                             v);
    };
    const T length = step.change.time;
    return fields.applied.trusted_share(
        Arc<double>{fields.position(element, particle.place), in_space(0, length * step.first_rate.position),
                    in_space(0.5, step.change.position), in_space(1, length * step.last_rate.position),
                    particle.time, length},
        Leeway<T>::within(rules.tolerance.position, 1 / per_allowed, static_cast<T>(kind.charge)));
  }

  CURLEW_HOST_DEVICE T longest_for(const MeshParticle& particle, const ParticleKind& kind,
                                   const ParticleElement<T>& element) const {
    const T wanted = particle.wanted > 0 ? particle.wanted : endless<T>;
    if (!is_general || (fields.applied.sum == nullptr && rules.longest_path == endless<T>)) return wanted;
    const T reach = fields.applied.sum != nullptr
                        ? fields.applied.reach(fields.position(element, particle.place))
                        : endless<T>;
    const double size = norm(particle.momentum);
    return size > 0 ? std::min(wanted, std::min(reach, rules.longest_path) *
                                           static_cast<T>(std::hypot(size, kind.mass) / size))
                    : wanted;
  }

  CURLEW_HOST_DEVICE T per_allowed_momentum(const SubStep<T>& step, const MeshParticle& particle,
                                            T mass) const {
    const Vec3<T> p = convert<T>(particle.momentum);
    const T square = dot(p, p) + dot(step.change.momentum, step.change.momentum);
    const T for_the_run = mass * rules.velocity_tolerance;
    return kernels::inverse_sqrt(rules.tolerance.momentum * rules.tolerance.momentum * square +
                                 for_the_run * for_the_run + std::numeric_limits<T>::min());
  }

  /// The squared error, relative to the tolerance.
  CURLEW_HOST_DEVICE T error_of(const SubStep<T>& step, T per_allowed,
                                const ParticleElement<T>& element) const {
    const Vec3<T> in_momentum = per_allowed * step.momentum_error;
    const Vec3<T> in_position =
        1 / rules.tolerance.position * (inverse(element.gradients) * step.position_error);
    // An element's polynomials mean little far outside it.
    const T travel = dot(step.change.position, step.change.position);
    return dot(in_momentum, in_momentum) + dot(in_position, in_position) + travel * travel * travel * travel;
  }

  CURLEW_HOST_DEVICE static Exit exit_of(const SubStep<T>& step, const Point& place) {
    const auto of_corner = [](int corner, const Vec3<T>& v) {
      return corner == 0 ? -v.x - v.y - v.z : v[corner - 1];
    };
    Exit exit{-1, 1};
    CURLEW_UNROLL
    for (int face = 0; face < faces_per_element; ++face) {
      const auto from = static_cast<T>(face == 0 ? 1 - place.x - place.y - place.z : place[face - 1]);
      const T change = of_corner(face, step.change.position);
      const T first_slope = step.change.time * of_corner(face, step.first_rate.position);
      const T last_slope = step.change.time * of_corner(face, step.last_rate.position);
      constexpr auto rounding = static_cast<T>(1e-14);
      const T room = from > rounding ? from : from + slack;
      T share = first_root(room, first_slope, room + change, last_slope);
      if (std::abs(from) <= rounding && first_slope > 0 && change < 0) {
        // The particle entered by this face and turns back. The true root is used unless it is almost at
        // once.
        const T back = first_root(T{0}, first_slope, change, last_slope);
        if (4 * back >= std::min(share, T{1})) share = back;
      }
      if (share <= exit.share) exit = {face, share};
    }
    return exit;
  }

  /// Projects a particle onto a face. If it has overshot, it gives back the work that the field did beyond
  /// the face. Otherwise every reflection would heat it.
  CURLEW_HOST_DEVICE void put_on(int face, const ParticleElement<T>& element, const ParticleKind& kind,
                                 const Vec3<T>& e, MeshParticle& particle) const {
    const Point old = particle.place;
    const Point near = weights_on(face, old);
    const Point weights{std::max(near.x, 0.0), std::max(near.y, 0.0), std::max(near.z, 0.0)};
    particle.place = place_on(face, 1 / (weights.x + weights.y + weights.z) * weights);
    const double beyond = near.x + near.y + near.z - 1;
    if (beyond < slack / 2) return;

    const Point inward = fields.inward_at(face, element, particle.place);
    const double per_height = norm(inward);
    const Point normal = 1 / per_height * inward;
    const double work = kind.charge * dot(convert<double>(e), normal) * beyond / per_height;
    const double along = dot(particle.momentum, normal);
    const double square =
        along * along + 2 * work * (kind.mass + kinetic_energy(particle.momentum, kind.mass));
    particle.momentum =
        particle.momentum + (std::copysign(std::sqrt(std::max(square, 0.0)), along) - along) * normal;
  }

  CURLEW_HOST_DEVICE void cross(int face, const ParticleElement<T>& element, MeshParticle& particle) const {
    const std::int32_t beyond = element.neighbours[face];
    particle.face = static_cast<std::uint8_t>(face);
    switch (element.passings[face]) {
      case Passing::into_element:
        return pass(
            {beyond / faces_per_element, static_cast<std::uint8_t>(beyond % faces_per_element), {0, 1, 2}},
            particle);
      case Passing::periodic: return pass(periodic_maps[beyond], particle);
      case Passing::to_other_rank: particle.fate = Fate::leaving; return;
      case Passing::absorbed: return end(particle, SwimStatus::absorbed);
      case Passing::reflected: break;
    }
    const Point inward = fields.inward_at(face, element, particle.place);
    particle.momentum =
        particle.momentum - 2 * std::min(0.0, dot(inward, particle.momentum)) / dot(inward, inward) * inward;
  }

  CURLEW_HOST_DEVICE Kinematics<double> state_of(const MeshParticle& particle) const {
    return {fields.position(fields.elements[particle.element], particle.place), particle.momentum,
            particle.path, particle.time};
  }

  /// If the step reaches a track limit before its exit, the limit replaces the exit and ends the particle.
  CURLEW_HOST_DEVICE void seek_an_end(const SubStep<T>& step, const ParticleKind& kind, Exit& exit,
                                      MeshParticle& particle) const {
    const auto rate_at = [&](const Vec3<double>& p) {
      const double per_energy =
          kernels::inverse_sqrt(dot(p, p) + kind.mass * kind.mass + std::numeric_limits<double>::min());
      return Kinematics<double>{per_energy * p, {}, per_energy * norm(p), 1};
    };
    const Kinematics<double> state = state_of(particle);
    const Point after = fields.position(fields.elements[particle.element],
                                        particle.place + convert<double>(step.change.position));
    const Step<double> whole{{after - state.position, {}, step.change.path, step.change.time},
                             rate_at(particle.momentum + convert<double>(step.change.momentum)),
                             0};
    const auto [found, share] = rules.ends->first_crossing(state, rate_at(particle.momentum), whole);
    if (found < 0 || share > exit.share) return;
    exit = {-1, static_cast<T>(share)};
    end(particle, rules.ends->status(found));
  }

  /// A plane may lie in a face of the mesh, and rounding then decides which of the two comes first.
  CURLEW_HOST_DEVICE void stop_on_a_plane(const MeshParticle& before, MeshParticle& particle) const {
    const TrackEnds<double>& ends = *rules.ends;
    for (int plane = TrackEnds<double>::first_plane + ends.walls; plane < ends.count(); ++plane) {
      if (ends.arrives(plane, state_of(before).position, state_of(particle).position)) {
        end(particle, SwimStatus::met_plane);
      }
    }
  }

  CURLEW_HOST_DEVICE void score(const MeshParticle& before, const MeshParticle& after,
                                const ParticleKind& kind) const {
    for (int i = 0; i < screens_count; ++i) {
      if (screens[i].takes[after.kind] == 0) continue;
      screens[i].score(state_of(before), state_of(after), after.weight, kind.charge, kind.mass);
    }
    if (tally_count == 0) return;
    const tally::StepCurve curve(state_of(before), state_of(after), kind.mass);
    for (int i = 0; i < tally_count; ++i) {
      if (tallies[i].takes[after.kind] != 0) tallies[i].score(curve, after.element, after.id, after.weight);
    }
  }
};

}  // namespace curlew::particles
