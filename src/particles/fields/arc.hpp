// The curve of one step, from which a field decides whether the step's samples may have missed a feature.
#pragma once

#include <algorithm>

#include "core/vec3.hpp"

namespace curlew::particles {

/// Where a cubic Hermite polynomial on [0, 1] first becomes negative, or 2 if it does not.
template <class T>
CURLEW_HOST_DEVICE T first_root(T from, T from_slope, T to, T to_slope) {
  if (!(to < 0 || 3 * from + from_slope < 0 || 3 * to < to_slope)) return 2;  // by its Bézier points
  const T square = 3 * (to - from) - 2 * from_slope - to_slope;
  const T cube = from_slope + to_slope - 2 * (to - from);
  const auto at = [&](T x) { return from + x * (from_slope + x * (square + x * cube)); };
  const T root = std::sqrt(square * square - 3 * cube * from_slope);
  const T trough = square > 0 ? -from_slope / (square + root) : (root - square) / (3 * cube);
  const bool dips = trough > T{0} && trough < T{1} && at(trough) < 0;
  if (!dips && !(to < 0)) return 2;
  T high = dips ? trough : 1;
  T low = 0;
  constexpr int halvings = sizeof(T) == 4 ? 11 : 22;
  for (int i = 0; i < halvings; ++i) (at((low + high) / 2) < 0 ? high : low) = (low + high) / 2;
  const T above = at(low);
  return above > 0 ? low + (high - low) * above / (above - std::min(at(high), T{0})) : low;
}

/// A quantity along a step, as a cubic Hermite polynomial in the step's fraction ("share"), from 0 to 1.
template <class T>
struct Cubic {
  T from, from_slope, change, to_slope;

  /// Lower and upper bounds, from the Bézier control points.
  CURLEW_HOST_DEVICE T low() const {
    return from + std::min(std::min(T{0}, from_slope / 3), std::min(change - to_slope / 3, change));
  }
  CURLEW_HOST_DEVICE T high() const {
    return from + std::max(std::max(T{0}, from_slope / 3), std::max(change - to_slope / 3, change));
  }

  /// The part from 0 to `share`, reparametrised to [0, 1].
  CURLEW_HOST_DEVICE Cubic up_to(T share) const {
    const T square = share * (3 * change - 2 * from_slope - to_slope);
    const T cube = share * share * (from_slope + to_slope - 2 * change);
    return {from, share * from_slope, share * (from_slope + square + cube),
            share * (from_slope + 2 * square + 3 * cube)};
  }

  /// The fraction of the step to keep, so that a jump at `level` costs no accuracy. A step may end within
  /// `blur` of the level. A step that starts there may only just leave that band, or run along it.
  CURLEW_HOST_DEVICE T share_up_to(T level, T blur) const {
    const T gap = from - level;
    // The fraction at which the cubic first crosses level + `to`: upwards if `way` is 1, downwards if -1.
    const auto passing = [&](T to, T way) {
      return first_root(way * (to - gap), -way * from_slope, way * (to - gap - change), -way * to_slope);
    };
    // The retry aims well inside the band, since its curve will differ a little.
    if (std::abs(gap) > blur) {
      const T side = gap > 0 ? 1 : -1;
      return passing(side * blur / 2, -side) < 1 ? passing(side * blur * T{0.75}, -side) : 1;
    }
    const bool goes_far = passing(4 * blur, 1) < 1 || passing(-4 * blur, -1) < 1;
    return goes_far ? std::min(passing(2 * blur, 1), passing(-2 * blur, -1)) : 1;
  }
};

/// A step's trajectory, as a cubic Hermite curve. Slopes are derivatives by the step's fraction.
template <class T>
struct Arc {
  Vec3<T> start, first_slope, change, last_slope;
  T time, length;  ///< as c t. The length may be negative.

  CURLEW_HOST_DEVICE Cubic<T> along(int axis) const {
    return {start[axis], first_slope[axis], change[axis], last_slope[axis]};
  }

  /// The part from 0 to `share`, which may be a little above 1.
  CURLEW_HOST_DEVICE Arc up_to(T share) const {
    const Cubic<T> x = along(0).up_to(share), y = along(1).up_to(share), z = along(2).up_to(share);
    return {start, share * first_slope, {x.change, y.change, z.change}, {x.to_slope, y.to_slope, z.to_slope},
            time,  share * length};
  }

  CURLEW_HOST_DEVICE Vec3<T> position_at(T share) const { return start + up_to(share).change; }

  /// The squared distance from the z axis.
  CURLEW_HOST_DEVICE Cubic<T> radius_squared() const {
    const auto across = [](const Vec3<T>& a, const Vec3<T>& b) { return a.x * b.x + a.y * b.y; };
    return {across(start, start), 2 * across(start, first_slope), across(change, T{2} * start + change),
            2 * across(start + change, last_slope)};
  }
};

/// The errors that a step may make at a feature of the field that it does not resolve.
template <class T>
struct Leeway {
  T distance;  ///< in the place of a jump
  T voltage;   ///< in the integral of |E| + v |B| over c t

  /// A small part of the step's tolerance, since a trapped particle crosses the same jump many times.
  CURLEW_HOST_DEVICE static Leeway within(T position_error, T momentum_error, T charge) {
    return {position_error / 100, momentum_error / (64 * std::abs(charge))};
  }
};

}  // namespace curlew::particles
