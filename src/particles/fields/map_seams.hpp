#pragma once

#include <limits>

#include "particles/fields/arc.hpp"
#include "physics/out_of_line.hpp"

namespace curlew::particles {

/// The seams of a field map along one axis: its two borders, and any sharp kinks between them.
template <class T>
struct AxisSeams {
  const T* levels;  ///< ascending
  int count;        ///< 0 if the map does not vary along the axis
};

/// Steps stop at seams. In a cylindrical map the first axis is r, whose first level, 0, is not a seam.
template <class T>
struct MapSeams {
  AxisSeams<T> axes[3];
  bool is_cylindrical;

  /// The fraction of a step that crosses no seam. The arc is in the map's frame.
  CURLEW_OUT_OF_LINE T trusted_share(Arc<T> arc, T least_blur) const {
    const T size = std::abs(arc.start.x) + std::abs(arc.start.y) + std::abs(arc.start.z);
    T share = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [levels, count] = axes[axis];
      if (count == 0) continue;
      const bool is_radial = is_cylindrical && axis == 0;
      const T blur = least_blur + 8 * std::numeric_limits<T>::epsilon() *
                                      (size + std::abs(levels[0]) + 2 * std::abs(levels[count - 1]));
      const Cubic<T> place = is_radial ? arc.radius_squared() : arc.along(axis);
      const T low = (is_radial ? std::sqrt(std::max(place.low(), T{0})) : place.low()) - blur;
      const T high = (is_radial ? std::sqrt(place.high()) : place.high()) + blur;
      if (!(low <= levels[count - 1] && high >= levels[0])) return 1;  // it misses the map
      share = std::min(share, share_among(axes[axis], is_radial, place, low, high, blur));
    }
    return share;
  }

 private:
  /// The fraction of the step up to the first seam between `low` and `high`.
  CURLEW_HOST_DEVICE static T share_among(const AxisSeams<T>& seams, bool is_radial, const Cubic<T>& place,
                                          T low, T high, T blur) {
    T share = 1;
    for (int i = is_radial ? 1 : 0; i < seams.count && seams.levels[i] <= high; ++i) {
      const T level = seams.levels[i];
      if (level < low) continue;
      share = std::min(
          share, place.share_up_to(is_radial ? level * level : level, is_radial ? 2 * level * blur : blur));
    }
    return share;
  }
};

}  // namespace curlew::particles
