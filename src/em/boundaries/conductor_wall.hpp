// The surface impedance boundary of a good conductor:  E_t = Zs K,  K = H × n,  Zs = sqrt(s μ / σ).
//
// Zs is approximated by a passive ladder, Σ r s / (s + p), in which each rung is a resistor in parallel with
// an inductor. The main kernel treats the wall as a PEC whose tangential E is this value instead of zero.
#pragma once

#include "em/boundaries/ladder_rungs.hpp"
#include "physics/item_run.hpp"

namespace curlew::em {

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
  const Rung<T>* ladder;
  int rungs;
  T total_resistance;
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
                          state.start_of(column) + item + i * rungs * items);
      along_wall = along_wall + e * at.tangents[i];
    }
    ghosts.column(column)[item] = {along_wall, {}};
  }

 private:
  /// Advances the ladder along one tangent. Returns the wall's E, which solves E + Z K = `arriving`.
  CURLEW_HOST_DEVICE T advance(const WallNode<T>& at, T unit, T arriving, std::int64_t first) const {
    const LadderRungs<T> own{ladder, rungs, first, items};
    const T surface_current =
        (arriving + unit * own.stored_drop(state)) / (at.impedance_inside + unit * total_resistance);
    return unit * own.advance(state, surface_current, at.rate_unit);
  }
};

}  // namespace curlew::em
