// The surface impedance boundary of a good conductor:  E_t = Zs K,  K = H × n,  Zs = sqrt(s μ / σ).
//
// Zs is approximated by a passive ladder, Σ r s / (s + p), in which each rung is a resistor in parallel with
// an inductor. The main kernel treats the wall as a PEC whose tangential E is this value instead of zero.
#pragma once

#include "physics/item_run.hpp"
#include "physics/term_views.hpp"

namespace curlew::em {

/// A rational approximation of sqrt(s), for |s| up to about 1.
template <class T>
struct Ladder {
  static constexpr int most_rungs = 40;

  int rungs;
  T resistances[most_rungs];
  T poles[most_rungs];
  T total_resistance;
};

/// One node of one face.
template <class T>
struct WallNode {
  int element, node;
  Vec3<T> tangents[2];    ///< their cross product is the outward normal
  T resistance_units[2];  ///< the ladder's scale along each tangent; they differ on a curved face
  T rate_unit;            ///< the scale of the ladder's poles
  T impedance_inside;
};

/// One item is one WallNode. The state, the inductors' currents, is [tangent][rung][item].
template <class T>
struct ConductorWall {
  Ladder<T> ladder;
  std::int64_t items;
  const WallNode<T>* nodes;
  kernels::FieldView<const T> fields;
  kernels::Ghosts<T> ghosts;
  kernels::TermState<T> state;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    const WallNode<T> at = nodes[item];
    const EH<T> inside = fields.column(column).read(at.element, at.node);
    const Vec3<T> arriving =
        inside.E + at.impedance_inside * cross(inside.H, cross(at.tangents[0], at.tangents[1]));
    Vec3<T> along_wall{};
    for (int i = 0; i < 2; ++i) {
      const T e = advance(at, at.resistance_units[i], dot(arriving, at.tangents[i]),
                          state.start_of(column) + item + i * ladder.rungs * items);
      along_wall = along_wall + e * at.tangents[i];
    }
    ghosts.column(column)[item] = {along_wall, {}};
  }

 private:
  /// Advances the ladder along one tangent. Returns the wall's E, which solves E + Z K = `arriving`.
  CURLEW_HOST_DEVICE T advance(const WallNode<T>& at, T unit, T arriving, std::int64_t first) const {
    T stored_drop = 0;
    for (int k = 0; k < ladder.rungs; ++k) {
      stored_drop += ladder.resistances[k] * state.peek(first + k * items);
    }
    const T surface_current =
        (arriving + unit * stored_drop) / (at.impedance_inside + unit * ladder.total_resistance);
    T drop = 0;
    for (int k = 0; k < ladder.rungs; ++k) {
      const auto current = state.load(first + k * items);
      const T through_resistor = surface_current - current.value;
      drop += ladder.resistances[k] * through_resistor;
      state.advance(first + k * items, current, at.rate_unit * ladder.poles[k] * through_resistor);
    }
    return unit * drop;
  }
};

}  // namespace curlew::em
