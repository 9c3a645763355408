// The wall of a good conductor:  E = Zs K  along it, with K = H × n  and  Zs = sqrt(s μ / σ).
//
// Zs is a ladder: a sum of r s / (s + p), each rung a resistor beside an inductor, and so passive. The main
// kernel sees a perfect conductor, with this E along it instead of none.
#pragma once

#include "physics/term_views.hpp"

namespace curlew {

/// The square root of s, for s up to about 1.
template <class T>
struct Ladder {
  static constexpr int rungs = 10;

  T resistances[rungs];
  T poles[rungs];
  T total_resistance;
};

template <class T>
struct ConductorFace {
  int element, face;
  Vec3<T> normal;
  Vec3<T> tangents[2];
  T resistance_units[2];  ///< of the ladder along each tangent; a curved face stretches them apart
  T rate_unit;            ///< of the ladder's poles
  T impedance_inside;
};

/// One item is one node of one face. The state, the inductors' currents, is [tangent][rung][item].
template <class T>
struct ConductorWall {
  static constexpr int variables_per_item = 2 * Ladder<T>::rungs;

  Ladder<T> ladder;
  std::int64_t items;
  const ConductorFace<T>* faces;
  OperatorView<T> op;
  FieldView<const T> fields;
  EH<T>* ghosts;
  TermState<T> state;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item) const {
    const ConductorFace<T> face = faces[item / op.nodes_per_face];
    const int node =
        op.face_nodes[face.face * op.nodes_per_face + static_cast<int>(item % op.nodes_per_face)];
    const EH<T> inside = fields.read(face.element, node);
    const Vec3<T> arriving = inside.E + face.impedance_inside * cross(inside.H, face.normal);
    Vec3<T> along_wall{};
    for (int i = 0; i < 2; ++i) {
      const T e = advance(face, face.resistance_units[i], dot(arriving, face.tangents[i]),
                          item + i * Ladder<T>::rungs * items);
      along_wall = along_wall + e * face.tangents[i];
    }
    ghosts[item] = {along_wall, {}};
  }

 private:
  /// Returns the E on the wall for which E + Z K is what arrives.
  CURLEW_HOST_DEVICE T advance(const ConductorFace<T>& face, T unit, T arriving, std::int64_t first) const {
    typename TermState<T>::Variable currents[Ladder<T>::rungs];
    T stored_drop = 0;
    for (int k = 0; k < Ladder<T>::rungs; ++k) {
      currents[k] = state.load(first + k * items);
      stored_drop += ladder.resistances[k] * currents[k].value;
    }
    const T surface_current =
        (arriving + unit * stored_drop) / (face.impedance_inside + unit * ladder.total_resistance);
    T drop = 0;
    for (int k = 0; k < Ladder<T>::rungs; ++k) {
      const T through_resistor = surface_current - currents[k].value;
      drop += ladder.resistances[k] * through_resistor;
      state.advance(first + k * items, currents[k], face.rate_unit * ladder.poles[k] * through_resistor);
    }
    return unit * drop;
  }
};

}  // namespace curlew
