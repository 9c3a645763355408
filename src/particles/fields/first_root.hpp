#pragma once

#include <algorithm>
#include <cmath>

#include "core/host_device.hpp"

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

}  // namespace curlew::particles
