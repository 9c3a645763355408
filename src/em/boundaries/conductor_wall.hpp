// The surface impedance boundary of a good conductor:  E_t = Zs K,  K = H × n,  Zs = sqrt(s μ / σ).
//
// Zs is approximated by a passive ladder, Σ r s / (s + p), in which each rung is a resistor in parallel with
// an inductor. The main kernel treats the wall as a PEC whose tangential E is this value instead of zero.
#pragma once

#include "em/boundaries/ladder_wall.hpp"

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

/// The Wall of a LadderWall, with a ladder along each tangent.
template <class T>
struct ConductorWall {
  const Rung<T>* ladder;
  T total_resistance;
  const WallNode<T>* nodes;
  kernels::FieldView<const T> fields;
  kernels::Ghosts<T> ghosts;

  CURLEW_HOST_DEVICE const Rung<T>* rungs_of(int /*node*/, int /*tangent*/) const { return ladder; }
  CURLEW_HOST_DEVICE T rate_unit(int node) const { return nodes[node].rate_unit; }

  /// The wall's E solves  E + Z K = the wave that arrives.
  CURLEW_HOST_DEVICE void solve(int node, int column, const T* stored_drops, T* currents) const {
    const WallNode<T> at = nodes[node];
    const EH<T> inside = fields.column(column).read(at.element, at.node);
    const Vec3<T> arriving =
        inside.E + at.impedance_inside * cross(inside.H, cross(at.tangents[0], at.tangents[1]));
    Vec3<T> along_wall{};
    CURLEW_UNROLL
    for (int i = 0; i < 2; ++i) {
      const T unit = at.resistance_units[i];
      currents[i] = (dot(arriving, at.tangents[i]) + unit * stored_drops[i]) /
                    (at.impedance_inside + unit * total_resistance);
      along_wall = along_wall + unit * (total_resistance * currents[i] - stored_drops[i]) * at.tangents[i];
    }
    ghosts.column(column)[node] = {along_wall, {}};
  }
};

}  // namespace curlew::em
