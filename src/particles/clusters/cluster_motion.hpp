#pragma once

#include "particles/clusters/bath_noise.hpp"
#include "particles/clusters/cluster_fields.hpp"
#include "particles/clusters/constraints.hpp"
#include "particles/clusters/virtual_sites.hpp"
#include "physics/atomic.hpp"

namespace curlew::particles {

/// The parameters that all clusters of a set share, in cluster units unless noted.
template <class T>
struct ClusterRules {
  std::span<const SiteKind<T>> kinds;
  std::span<const VirtualSite<T>> virtual_sites;  ///< each after its parents
  const Parent<T>* parents;
  Constraints<T> constraints;
  int anchor;
  double metres, seconds;
  T per_e, per_b;  ///< factors from SI to cluster units
  bool has_b;
  bool is_charged;  ///< at any site

  double fixed_step;  ///< 0 for adaptive steps
  T tolerance;        ///< of adaptive steps
  double longest_step;
  std::int64_t most_steps;  ///< per launch if adaptive, or else per fixed step that is split
  Leeway<double> leeway;    ///< for a site in the applied fields, in SI

  T damping_rate, thermal_energy;  ///< the rate is 0 without a heat bath
  std::uint64_t noise_key;
};

/// One cluster's observables, in cluster units. The dipole moment is about its centre of mass.
struct ClusterReading {
  enum Entry : int { count, dipole_x, dipole_y, dipole_z, kinetic_energy, dipole_energy, entries };
  double values[entries];
};

/// Leapfrog integration of one cluster, with an optional Langevin heat bath.
template <class T, bool is_general>
class ClusterMotion {
 public:
  CURLEW_HOST_DEVICE ClusterMotion(const ClusterRules<T>& rules, const ClusterFields<T, is_general>& fields,
                                   const ClusterHead& head, Site<T>* sites, T* scratch)
      : rules_(rules),
        fields_(fields),
        head_(head),
        sites_(sites),
        scratch_(scratch),
        count_(static_cast<int>(rules.kinds.size())) {}

  CURLEW_HOST_DEVICE const ClusterHead& head() const { return head_; }

  /// Advances to `until`, in seconds. If `reads`, each site's `move` then holds its velocity at that time.
  CURLEW_HOST_DEVICE void run(double until, bool reads) {
    const double span = (until - head_.time) / rules_.seconds;
    const bool is_fixed = rules_.fixed_step > 0;
    double fixed_left = is_fixed ? steps_within(span, rules_.fixed_step) : 0;
    const double fixed_length = is_fixed ? span / fixed_left : 0;
    double rest = 0;  // what remains of the span, or of one fixed step
    if (head_.steps == 0) settle_velocities(0);
    for (std::int64_t taken = 0; head_.status == ClusterStatus::flying; ++taken) {
      if (fields_.has_a_mesh()) meet_the_mesh();
      const bool is_done = !(head_.time < until) || head_.status != ClusterStatus::flying;
      if (is_done && !reads && head_.status == ClusterStatus::flying) return;
      find_forces(is_done);
      if (!are_forces_finite()) fail(ClusterStatus::not_finite);
      if (is_done || head_.status == ClusterStatus::not_finite) break;
      if (!is_fixed) {
        rest = (until - head_.time) / rules_.seconds;
      } else if (rest == 0) {
        rest = fixed_length;
        --fixed_left;
        taken = 0;
      }
      const double steps_left =
          steps_within(rest, resolving_step(is_fixed ? rest : std::min(rest, adapted_step())));
      step(rest / steps_left);
      rest -= rest / steps_left;
      if (steps_left == 1 && fixed_left == 0) head_.time = until;
      if (taken == rules_.most_steps) fail(ClusterStatus::step_limit);
    }
  }

  /// Call this after `run`.
  CURLEW_HOST_DEVICE void count_the_track() const {
    if constexpr (is_general) fields_.applied.count_the_track();
  }

  CURLEW_HOST_DEVICE ClusterReading reading() const {
    if (head_.status != ClusterStatus::flying) return {};
    Point centre{};
    for (int i = 0; i < count_; ++i) {
      centre = centre + convert<double>(rules_.kinds[i].mass * sites_[i].offset);
    }
    Point dipole{};
    double kinetic = 0;
    double in_the_field = 0;
    for (int i = 0; i < count_; ++i) {
      const Point arm = double{rules_.kinds[i].charge} * (convert<double>(sites_[i].offset) - centre);
      dipole = dipole + arm;
      const Point velocity = head_.drift + convert<double>(sites_[i].move);
      kinetic += rules_.kinds[i].mass * dot(velocity, velocity) / 2;
      in_the_field -= dot(arm, convert<double>(sites_[i].e));
    }
    return {{1, dipole.x, dipole.y, dipole.z, kinetic, in_the_field}};
  }

 private:
  CURLEW_HOST_DEVICE void fail(ClusterStatus status) {
    if (head_.status == ClusterStatus::flying) head_.status = status;
  }

  CURLEW_HOST_DEVICE void for_each_mass(const auto& work) const {
    for (int i = 0; i < count_; ++i) {
      if (rules_.kinds[i].inverse_mass > 0) work(sites_[i], rules_.kinds[i], i);
    }
  }

  /// Sets each `move` to the velocity after a kick of this length, less any part along a constraint.
  CURLEW_HOST_DEVICE void kick_into_moves(T length) {
    for_each_mass([&](Site<T>& site, const SiteKind<T>& kind, int) {
      site.move = site.velocity + length * kind.inverse_mass * site.force;
    });
    if (!rules_.constraints.hold_rates(sites_, scratch_)) fail(ClusterStatus::unconstrained);
  }

  CURLEW_HOST_DEVICE void settle_velocities(T kick) {
    kick_into_moves(kick);
    for_each_mass([&](Site<T>& site, const SiteKind<T>&, int) { site.velocity = site.move; });
  }

  CURLEW_HOST_DEVICE void sum_forces(bool with_b) {
    for (int i = 0; i < count_; ++i) {
      Site<T>& site = sites_[i];
      site.force = rules_.kinds[i].charge *
                   (with_b ? site.e + cross(site.move + convert<T>(head_.drift), site.b) : site.e);
    }
    for (auto own = rules_.virtual_sites.rbegin(); own != rules_.virtual_sites.rend(); ++own) {
      own->spread(sites_[own->site].force, rules_.parents, sites_, [&](int parent, const Vec3<T>& share) {
        sites_[parent].force = sites_[parent].force + share;
      });
    }
  }

  CURLEW_HOST_DEVICE void sample_fields() {
    for (const VirtualSite<T>& own : rules_.virtual_sites) {
      sites_[own.site].offset = own.place(rules_.parents, sites_);
    }
    T change = 0;
    for (int i = 0; i < count_; ++i) {
      if (rules_.kinds[i].charge == 0) continue;
      const EB<T> there = fields_(head_, rules_.metres * convert<double>(sites_[i].offset));
      if (is_general && rules_.fixed_step == 0) {
        change = std::max(change, rules_.kinds[i].response * norm(rules_.per_e * there.E - sites_[i].e));
      }
      sites_[i].e = rules_.per_e * there.E;
      if (rules_.has_b) sites_[i].b = rules_.per_b * there.B;
    }
    if (head_.last_step > 0 && is_general) head_.jerk = std::max(change / head_.last_step, head_.jerk / 2);
    if (change * head_.last_step * head_.last_step > 100 * rules_.tolerance) head_.is_coarse = true;
  }

  /// The magnetic force needs the velocities at the positions' time, which depend on the forces: iterate.
  CURLEW_HOST_DEVICE void find_forces(bool needs_velocities) {
    sample_fields();
    const auto half = static_cast<T>(head_.last_step / 2);
    const T turn = rules_.has_b ? half * gyration_rate() : 0;
    if (turn > T{0.5}) fail(ClusterStatus::spins_too_fast);
    // Each iteration reduces the error by the factor `turn`.
    T error = rules_.has_b && turn <= T{0.5} ? 1 : 0;
    for (bool with_b = false; true; with_b = true, error *= turn) {
      sum_forces(with_b);
      const bool is_last = !(error * (with_b ? turn : 1) > std::numeric_limits<T>::epsilon());
      if (is_last && !needs_velocities) return;
      kick_into_moves(half);
      for (const VirtualSite<T>& own : rules_.virtual_sites) {
        sites_[own.site].move = own.velocity(rules_.parents, sites_);
      }
      if (is_last && (with_b || error == 0)) return;
    }
  }

  CURLEW_HOST_DEVICE bool are_forces_finite() const {
    T sum = 0;
    for_each_mass([&](const Site<T>& site, const SiteKind<T>&, int) {
      sum += site.force.x + site.force.y + site.force.z;
    });
    return std::isfinite(sum);
  }

  /// An upper bound on the cyclotron frequency of any site.
  CURLEW_HOST_DEVICE T gyration_rate() const {
    T most = 0;
    for (int i = 0; i < count_; ++i) most = std::max(most, rules_.kinds[i].response * norm(sites_[i].b));
    return most;
  }

  /// The adaptive step: sqrt(tolerance / a), with a the largest acceleration, by a field or centripetal.
  CURLEW_HOST_DEVICE double adapted_step() const {
    T most = 0;
    for_each_mass([&](const Site<T>& site, const SiteKind<T>& kind, int) {
      most = std::max(most, kind.inverse_mass * norm(site.force));
    });
    for (const Constraint<T>& bond : rules_.constraints.all) {
      const Vec3<T> turning = sites_[bond.a].velocity - sites_[bond.b].velocity;
      const T thermal =
          2 * rules_.thermal_energy * (rules_.kinds[bond.a].inverse_mass + rules_.kinds[bond.b].inverse_mass);
      most = std::max(most, (dot(turning, turning) + thermal) * kernels::inverse_sqrt(bond.square));
    }
    double length = std::min(rules_.longest_step, double{std::sqrt(rules_.tolerance / most)});
    if (rules_.has_b) length = std::min(length, 0.2 / gyration_rate());
    // A varying field may be 0 right now, so steps start short, grow slowly, and are limited by the jerk.
    if (is_general) {
      length = std::min(
          {length, head_.steps > 0 ? 2 * head_.last_step : 1e-6, std::cbrt(rules_.tolerance / head_.jerk)});
    }
    return length;
  }

  CURLEW_HOST_DEVICE static double steps_within(double span, double longest) {
    return std::max(1.0, std::ceil(span / longest - 1e-6));
  }

  CURLEW_HOST_DEVICE bool has_applied_fields() const { return is_general && fields_.applied.sum != nullptr; }

  /// Shortens `length` so that no site steps over a border, a jump or a peak of the applied fields.
  CURLEW_HOST_DEVICE double resolving_step(double length) const {
    if (!has_applied_fields()) return length;
    length = std::min(
        length, fields_.applied.reach(head_.anchor) / (cells_a_step * rules_.metres * norm(head_.drift)));
    for (int i = 0; i < count_; ++i) {
      if (rules_.kinds[i].charge != 0) length = resolving_step_of(i, length);
    }
    return length;
  }

  /// Leapfrog samples the field once per step, so it takes only a small part of the trusted length. It thus
  /// approaches a jump gradually, even though constraints and a bath bend the site's path.
  CURLEW_HOST_DEVICE double resolving_step_of(int index, double length) const {
    constexpr double steps_ahead = 8;
    const Site<T>& site = sites_[index];
    const double ahead = steps_ahead * length;
    const Point slope = rules_.metres * ahead * (head_.drift + convert<double>(site.move));
    const Point bend =
        rules_.metres * ahead * ahead / 2 * convert<double>(rules_.kinds[index].inverse_mass * site.force);
    const Arc<double> arc{head_.anchor + rules_.metres * convert<double>(site.offset),
                          slope,
                          slope + bend,
                          slope + 2.0 * bend,
                          si::c0 * head_.time,
                          si::c0 * rules_.seconds * ahead};
    const double share = fields_.applied.trusted_share(arc, rules_.leeway);
    if (!(share < 1) || count_ == 1) return share * length;

    // A move far smaller than the cluster is lost in the rounding of its offsets and constraints, so only a
    // feature in time may shorten the step further.
    constexpr double least_move = 1e-4;
    const double least_share = least_move * rules_.metres * steps_ahead / (norm(slope) + norm(bend));
    if (share >= least_share) return share * length;
    const Arc<double> at_rest{arc.start, {}, {}, {}, arc.time, arc.length};
    return std::min(least_share, fields_.applied.trusted_share(at_rest, rules_.leeway)) * length;
  }

  CURLEW_HOST_DEVICE void step(double length) {
    const auto dt = static_cast<T>(length);
    const auto kick = static_cast<T>((head_.last_step + length) / 2);
    rules_.damping_rate > 0 ? drift_in_the_bath(kick, dt) : drift(kick, dt);

    // The constraints' correction to each move is added to the velocity. `force` saves the old move.
    for_each_mass([&](Site<T>& site, const SiteKind<T>&, int) { site.force = site.move; });
    if (!rules_.constraints.hold_lengths(sites_, scratch_)) fail(ClusterStatus::unconstrained);
    const Vec3<T> common = sites_[rules_.anchor].move;

    for_each_mass([&](Site<T>& site, const SiteKind<T>&, int) {
      site.velocity = site.velocity + 1 / dt * (site.move - site.force);
      site.offset = site.offset + (site.move - common);
    });

    const Point move = rules_.metres * (length * head_.drift + convert<double>(common));
    if (has_applied_fields() && rules_.is_charged) fields_.applied.follow(head_.anchor, move);
    head_.anchor = head_.anchor + move;
    const Vec3<T> gain = sites_[rules_.anchor].velocity;
    for_each_mass([&](Site<T>& site, const SiteKind<T>&, int) { site.velocity = site.velocity - gain; });
    head_.drift = head_.drift + convert<double>(gain);
    head_.time += length * rules_.seconds;
    head_.last_step = length;
    ++head_.steps;
  }

  CURLEW_HOST_DEVICE void drift(T kick, T dt) const {
    for_each_mass([&](Site<T>& site, const SiteKind<T>& kind, int) {
      site.velocity = site.velocity + kick * kind.inverse_mass * site.force;
      site.move = dt * site.velocity;
    });
  }

  /// The thermostat acts in the middle of the drift (Zhang and others, 2019).
  CURLEW_HOST_DEVICE void drift_in_the_bath(T kick, T dt) {
    kick_into_moves(kick);
    const T lost = -std::expm1(-rules_.damping_rate * dt);
    const T variance = lost * (2 - lost) * rules_.thermal_energy;
    for_each_mass([&](Site<T>& site, const SiteKind<T>& kind, int index) {
      site.velocity = site.move - lost * (site.move + convert<T>(head_.drift)) +
                      std::sqrt(variance * kind.inverse_mass) *
                          bath_noise<T>(rules_.noise_key, head_.id * count_ + index, head_.steps);
      site.move = dt / 2 * (site.move + site.velocity);
    });
  }

  CURLEW_HOST_DEVICE void meet_the_mesh() {
    const Point inward = fields_.follow(head_);
    if (dot(inward, inward) == 0) return;
    Point centre = head_.drift;
    for_each_mass([&](const Site<T>& site, const SiteKind<T>& kind, int) {
      centre = centre + convert<double>(kind.mass * site.velocity);
    });
    head_.drift = head_.drift - 2 * std::min(dot(inward, centre), 0.0) / dot(inward, inward) * inward;
  }

  const ClusterRules<T>& rules_;
  ClusterFields<T, is_general> fields_;
  ClusterHead head_;
  Site<T>* sites_;
  T* scratch_;
  int count_;
};

/// One item is one cluster.
template <class T, bool is_general>
struct MoveClusters {
  static constexpr int threads_per_block = 64, resident_blocks = is_general ? 0 : 6;

  ClusterRules<T> rules;
  ClusterFields<T, is_general> fields;
  ClusterHead* heads;
  Site<T>* sites;
  T* scratch;
  double until;
  ClusterReading* readings;  ///< may be null
  int *leavers, *leaver_count;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const bool moves = heads[item].status == ClusterStatus::flying && !heads[item].has_left;
    if (!moves && readings != nullptr) readings[item] = {};
    if (!moves) return;
    // A GPU interleaves thread-local arrays, so a small cluster is much faster in a local copy.
    constexpr std::size_t few = 8;
    Site<T> own_sites[few];
    T own_scratch[2 * few];
    const std::size_t count = rules.kinds.size();
    const std::size_t bonds = rules.constraints.all.size();
    const bool is_small = count <= few && bonds <= 2 * few;
    Site<T>* const home = sites + item * count;
    for (std::size_t i = 0; is_small && i < count; ++i) own_sites[i] = home[i];
    ClusterMotion<T, is_general> motion(rules, fields, heads[item], is_small ? own_sites : home,
                                        is_small ? own_scratch : scratch + item * bonds);
    motion.run(until, readings != nullptr);
    motion.count_the_track();
    if (readings != nullptr) readings[item] = motion.reading();
    for (std::size_t i = 0; is_small && i < count; ++i) home[i] = own_sites[i];
    heads[item] = motion.head();
    if (motion.head().is_leaving) leavers[kernels::take_a_number(*leaver_count)] = static_cast<int>(item);
  }
};

/// The terms of one ClusterReading entry's sum. With `entry` = `entries`, it counts the failed clusters.
struct ClusterTerms {
  const ClusterHead* heads;
  const ClusterReading* readings;
  int entry;

  CURLEW_HOST_DEVICE double operator()(std::int64_t item) const {
    if (entry < ClusterReading::entries) return readings[item].values[entry];
    return heads[item].status > ClusterStatus::started_outside ? 1 : 0;
  }
};

}  // namespace curlew::particles
