// The boundary of metal that is thin or rough. As in conductor_wall.hpp, ladders of resistors and inductors
// give the tangential E, but each face has ladders of its own. On a sheet, one ladder takes the mean of the
// two sides' currents, and another half their difference.
#pragma once

#include "em/boundaries/ladder_wall.hpp"

namespace curlew::em {

/// One node of one face. An outer face has its one side twice.
template <class T>
struct LayerNode {
  struct Side {
    int element, node, ghost;
    T impedance;
  };

  Side sides[2];
  Vec3<T> tangents[2];  ///< their cross product is the first side's outward normal
  T stretches[2];       ///< the factor on the impedances along each tangent, which is 1 on a flat face
  int ladders[2][2];    ///< the first rungs, as [tangent][even, odd]
};

/// The Wall of a LadderWall. The ladders are [tangent][even, odd], and an outer face has no odd ones.
template <class T, bool is_sheet>
struct LayerWall {
  const LayerNode<T>* nodes;
  /// The first rung of each is a plain resistor, and has the sum of all resistances in place of a pole.
  const Rung<T>* ladders;
  kernels::FieldView<const T> fields;
  kernels::Ghosts<T> ghosts;

  CURLEW_HOST_DEVICE const Rung<T>* rungs_of(int node, int ladder) const {
    return ladders + nodes[node].ladders[ladder / sides][ladder % sides] + 1;
  }
  CURLEW_HOST_DEVICE T rate_unit(int /*node*/) const { return 1; }

  CURLEW_HOST_DEVICE void solve(int node, int column, const T* stored_drops, T* currents) const {
    const LayerNode<T> at = nodes[node];
    const Vec3<T> normal = cross(at.tangents[0], at.tangents[1]);
    const auto arriving_from = [&](const typename LayerNode<T>::Side& side, T sign) {
      const EH<T> inside = fields.column(column).read(side.element, side.node);
      return inside.E + sign * side.impedance * cross(inside.H, normal);
    };
    const Vec3<T> first = arriving_from(at.sides[0], 1),
                  second = is_sheet ? arriving_from(at.sides[1], -1) : first;
    const T mean = (at.sides[0].impedance + at.sides[1].impedance) / 2, gap = at.sides[0].impedance - mean;

    Vec3<T> even_e{}, odd_e{};
    CURLEW_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int even = sides * i, odd = even + 1;
      const T stretch = at.stretches[i];
      const T even_ohms = stretch * ladders[at.ladders[i][0]].pole,
              odd_ohms = stretch * ladders[at.ladders[i][1]].pole;
      const T even_stored = stretch * stored_drops[even],
              odd_stored = is_sheet ? stretch * stored_drops[odd] : 0;
      // On each side, E + Z K is the wave that arrives.
      const T even_drive = dot(first + second, at.tangents[i]) / 2 + even_stored;
      const T odd_drive = dot(first - second, at.tangents[i]) / 2 + odd_stored;
      const T even_load = mean + even_ohms, odd_load = mean + odd_ohms;
      const T per_determinant = 1 / (even_load * odd_load - gap * gap);
      currents[even] = (odd_load * even_drive - gap * odd_drive) * per_determinant;
      even_e = even_e + (even_ohms * currents[even] - even_stored) * at.tangents[i];
      if constexpr (is_sheet) {
        currents[odd] = (even_load * odd_drive - gap * even_drive) * per_determinant;
        odd_e = odd_e + (odd_ohms * currents[odd] - odd_stored) * at.tangents[i];
      }
    }
    ghosts.column(column)[at.sides[0].ghost] = {even_e + odd_e, {}};
    if (is_sheet) ghosts.column(column)[at.sides[1].ghost] = {even_e - odd_e, {}};
  }

 private:
  static constexpr int sides = is_sheet ? 2 : 1;
};

template <class T>
struct OuterLayer : LayerWall<T, false> {};
template <class T>
struct SheetLayer : LayerWall<T, true> {};

}  // namespace curlew::em
