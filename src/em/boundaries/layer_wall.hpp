// The boundary of metal that is thin or rough. As in conductor_wall.hpp, ladders of resistors and inductors
// give the tangential E, but each face has ladders of its own. On a sheet, one ladder takes the mean of the
// two sides' currents, and another half their difference.
#pragma once

#include "em/boundaries/ladder_rungs.hpp"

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

/// One item is one LayerNode. The state, the inductors' currents, is [tangent][even, odd][rung][item].
template <class T>
struct LayerWall {
  int side_count, rungs;  ///< the first rung aside
  std::int64_t items;
  const LayerNode<T>* nodes;
  /// The first rung of each is a plain resistor, and has the sum of all resistances in place of a pole.
  const Rung<T>* ladders;
  kernels::FieldView<const T> fields;
  kernels::Ghosts<T> ghosts;
  kernels::TermState<T> state;

  CURLEW_HOST_DEVICE void operator()(std::int64_t item, int column) const {
    const LayerNode<T> at = nodes[item];
    const Vec3<T> normal = cross(at.tangents[0], at.tangents[1]);
    const auto arriving_from = [&](const typename LayerNode<T>::Side& side, T sign) {
      const EH<T> inside = fields.column(column).read(side.element, side.node);
      return inside.E + sign * side.impedance * cross(inside.H, normal);
    };
    const bool is_sheet = side_count == 2;
    const Vec3<T> first = arriving_from(at.sides[0], 1),
                  second = is_sheet ? arriving_from(at.sides[1], -1) : first;
    const T mean = (at.sides[0].impedance + at.sides[1].impedance) / 2, gap = at.sides[0].impedance - mean;

    Vec3<T> even_e{}, odd_e{};
    CURLEW_UNROLL
    for (int i = 0; i < 2; ++i) {
      const T stretch = at.stretches[i];
      const Rung<T>*even = ladders + at.ladders[i][0], *odd = ladders + at.ladders[i][1];
      const std::int64_t even_start = state.start_of(column) + item + i * side_count * rungs * items;
      const std::int64_t odd_start = even_start + rungs * items;
      // On each side, E + Z K is the wave that arrives.
      const T even_drive = dot(first + second, at.tangents[i]) / 2 + stretch * stored_drop(even, even_start);
      const T odd_drive =
          is_sheet ? dot(first - second, at.tangents[i]) / 2 + stretch * stored_drop(odd, odd_start) : 0;
      const T even_load = mean + stretch * even->pole, odd_load = mean + stretch * odd->pole;
      const T per_determinant = 1 / (even_load * odd_load - gap * gap);
      even_e = even_e +
               stretch *
                   advance(even, (odd_load * even_drive - gap * odd_drive) * per_determinant, even_start) *
                   at.tangents[i];
      if (!is_sheet) continue;
      odd_e =
          odd_e + stretch *
                      advance(odd, (even_load * odd_drive - gap * even_drive) * per_determinant, odd_start) *
                      at.tangents[i];
    }
    ghosts.column(column)[at.sides[0].ghost] = {even_e + odd_e, {}};
    if (is_sheet) ghosts.column(column)[at.sides[1].ghost] = {even_e - odd_e, {}};
  }

 private:
  CURLEW_HOST_DEVICE T stored_drop(const Rung<T>* ladder, std::int64_t start) const {
    return LadderRungs<T>{ladder + 1, rungs, start, items}.stored_drop(state);
  }

  /// Returns the drop along the ladder.
  CURLEW_HOST_DEVICE T advance(const Rung<T>* ladder, T current, std::int64_t start) const {
    return ladder->resistance * current +
           LadderRungs<T>{ladder + 1, rungs, start, items}.advance(state, current, 1);
  }
};

}  // namespace curlew::em
