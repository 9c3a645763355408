#pragma once

#include <algorithm>
#include <limits>
#include <span>

#include "particles/clusters/settle.hpp"

namespace curlew::particles {

template <class T>
struct Constraint {
  int a, b;
  T square;                    ///< the squared length
  int first_entry, end_entry;  ///< its row of CCMA's matrix
};

template <class T>
struct MatrixEntry {
  int constraint;
  T value;
};

/// A range of coupled constraints, which are solved together by iteration.
struct ConstraintGroup {
  int first, end;
  bool has_matrix;
};

/// A cluster's distance constraints. They correct each site's `move` by impulses along the current bonds.
template <class T>
struct Constraints {
  std::span<const Settle> triangles;
  std::span<const ConstraintGroup> groups;
  std::span<const Constraint<T>> all;  ///< including those of the triangles
  const MatrixEntry<T>* entries;
  const SiteKind<T>* kinds;
  T tolerance;  ///< relative

  /// Both return false if they do not converge. `scratch` holds one number per constraint.
  CURLEW_HOST_DEVICE bool hold_lengths(Site<T>* sites, T* scratch) const {
    bool holds = true;
    for (const Settle& triangle : triangles) holds = triangle.hold_lengths(sites) && holds;
    for (const ConstraintGroup& group : groups) holds = iterate(group, true, sites, scratch) && holds;
    return holds;
  }

  CURLEW_HOST_DEVICE bool hold_rates(Site<T>* sites, T* scratch) const {
    bool holds = true;
    for (const Settle& triangle : triangles) triangle.hold_rates(sites);
    for (const ConstraintGroup& group : groups) holds = iterate(group, false, sites, scratch) && holds;
    return holds;
  }

 private:
  /// SHAKE satisfies one constraint after another. CCMA (Eastman and Pande, 2010) finds all of SHAKE's
  /// impulses first, and multiplies them by an approximate inverse of their coupling matrix. If a cluster is
  /// so deformed that CCMA stops converging, SHAKE takes over.
  CURLEW_HOST_DEVICE bool iterate(const ConstraintGroup& group, bool of_lengths, Site<T>* sites,
                                  T* impulses) const {
    // Convergence is slow near a singular shape, such as a nearly flat ring. Go on while the error falls.
    constexpr int most_rounds = 1'000'000, rounds_a_check = 2000;
    T at_last_check = std::numeric_limits<T>::infinity();
    // Velocities are relative to the anchor, so a bond's can be nearly three times any true velocity.
    const T for_rates = std::max(tolerance / 3, 8 * std::numeric_limits<T>::epsilon());
    const T allowed = of_lengths ? tolerance : for_rates * fastest_in(group, sites);
    bool uses_matrix = group.has_matrix;
    T last_worst = std::numeric_limits<T>::infinity();
    for (int round = 0; round < most_rounds; ++round) {
      T worst = 0;
      for (int i = group.first; i < group.end; ++i) {
        const T miss = find_impulse(all[i], of_lengths, sites, impulses[i]);
        if (!(miss < std::numeric_limits<T>::infinity())) return false;
        worst = std::max(worst, miss);
        if (!uses_matrix) apply(all[i], impulses[i], sites);
      }
      uses_matrix = uses_matrix && worst < T{0.9} * last_worst;
      last_worst = worst;
      for (int i = group.first; uses_matrix && i < group.end; ++i) {
        T impulse = 0;
        for (int entry = all[i].first_entry; entry < all[i].end_entry; ++entry) {
          impulse += entries[entry].value * impulses[entries[entry].constraint];
        }
        apply(all[i], impulse, sites);
      }
      if (worst <= allowed) return true;
      if (round % rounds_a_check != 0) continue;
      if (!(worst < T{0.98} * at_last_check)) return false;
      at_last_check = worst;
    }
    return false;
  }

  /// The largest speed in the group, in bond lengths per unit time.
  CURLEW_HOST_DEVICE T fastest_in(const ConstraintGroup& group, const Site<T>* sites) const {
    T most = 0;
    for (int i = group.first; i < group.end; ++i) {
      const Vec3<T>&a = sites[all[i].a].move, &b = sites[all[i].b].move;
      most = std::max(most, (dot(a, a) + dot(b, b)) / all[i].square);
    }
    return std::sqrt(most);
  }

  /// Finds the impulse that would satisfy this constraint alone. Returns its relative violation.
  CURLEW_HOST_DEVICE T find_impulse(const Constraint<T>& own, bool of_lengths, const Site<T>* sites,
                                    T& impulse) const {
    const Vec3<T> bond = sites[own.a].offset - sites[own.b].offset;
    const Vec3<T> change = sites[own.a].move - sites[own.b].move;
    const T along = dot(bond, change);
    const T miss = of_lengths ? (own.square - dot(bond, bond) - dot(change, change)) / 2 - along : -along;
    const T lever = of_lengths ? own.square + along : own.square;
    impulse = miss / ((kinds[own.a].inverse_mass + kinds[own.b].inverse_mass) * lever);
    // A bond that has turned by 90° cannot be corrected along its old direction.
    return lever > 0 ? std::abs(miss) / own.square : std::numeric_limits<T>::infinity();
  }

  CURLEW_HOST_DEVICE void apply(const Constraint<T>& own, T impulse, Site<T>* sites) const {
    const Vec3<T> push = impulse * (sites[own.a].offset - sites[own.b].offset);
    sites[own.a].move = sites[own.a].move + kinds[own.a].inverse_mass * push;
    sites[own.b].move = sites[own.b].move - kinds[own.b].inverse_mass * push;
  }
};

}  // namespace curlew::particles
