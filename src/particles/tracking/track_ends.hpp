// Where a track ends: at the volume's wall, on a plane, or at a limit of path or time.
#pragma once

#include "particles/fields/arc.hpp"
#include "particles/tracking/motion.hpp"

namespace curlew::particles {

enum class SwimStatus : std::int32_t {
  left_volume,
  met_plane,
  path_limit,
  time_limit,
  stopped,
  started_outside,
  step_limit,
  bad_field,
  absorbed
};

/// The points with  normal · x = level.  The normal of a wall points into the volume.
template <class T>
struct alignas(4 * sizeof(T)) Plane {
  Vec3<T> normal;
  T level;
};

/// A track's end conditions, numbered in the order: path, time, cylinder, flat walls, planes.
template <class T>
struct TrackEnds {
  enum : int { path, time, cylinder, first_plane };

  T max_path, max_time, radius;  ///< each may be infinite
  const Plane<T>* planes;
  int walls, plane_count;  ///< the walls come first among the planes
  T blur = 0;              ///< the uncertainty of positions, beyond their own rounding

  /// The signed distance from a state to an end, and its rate of change.
  struct Gap {
    T value, slope;
  };

  struct Crossing {
    int end;  ///< -1 for none
    T share;  ///< the fraction of the step
  };

  CURLEW_HOST_DEVICE int count() const { return first_plane + plane_count; }
  CURLEW_HOST_DEVICE bool is_wall(int end) const { return end >= cylinder && end < first_plane + walls; }
  CURLEW_HOST_DEVICE SwimStatus status(int end) const {
    return end == path    ? SwimStatus::path_limit
           : end == time  ? SwimStatus::time_limit
           : is_wall(end) ? SwimStatus::left_volume
                          : SwimStatus::met_plane;
  }

  CURLEW_HOST_DEVICE Gap gap(int end, const Kinematics<T>& state, const Kinematics<T>& rate) const {
    const Vec3<T>& x = state.position;
    if (end == path) return {max_path - state.path, -rate.path};
    if (end == time) return {max_time - state.time, -1};
    if (end == cylinder) {
      if (radius == endless<T>) return {radius, 0};
      const T half_inverse = T{0.5} * (1 / radius);
      return {(radius * radius - x.x * x.x - x.y * x.y) * half_inverse,
              -2 * (x.x * rate.position.x + x.y * rate.position.y) * half_inverse};
    }
    const Plane<T> plane = planes[end - first_plane];
    return {dot(plane.normal, x) - plane.level, dot(plane.normal, rate.position)};
  }

  /// The round-off in a gap to a wall or a plane.
  CURLEW_HOST_DEVICE T slack(int end, const Vec3<T>& x) const {
    if (end < cylinder) return 0;
    const Vec3<T> n = end == cylinder ? Vec3<T>{1, 1, 0} : planes[end - first_plane].normal;
    return 2 * std::numeric_limits<T>::epsilon() *
           (std::abs(n.x * x.x) + std::abs(n.y * x.y) + std::abs(n.z * x.z));
  }

  CURLEW_HOST_DEVICE bool is_outside(const Kinematics<T>& state) const {
    for (int end = cylinder; is_wall(end); ++end) {
      if (gap(end, state, {}).value < -slack(end, state.position)) return true;
    }
    return false;
  }

  /// A path length after the step that is sure to meet no wall or plane. Negative if the step may meet one.
  CURLEW_HOST_DEVICE T clearance_after(const Kinematics<T>& state, const Kinematics<T>& change) const {
    // The track stays inside the ellipsoid that has the step's ends as its foci.
    const Vec3<T>& x = state.position;
    const T excess = std::abs(change.path * change.path - dot(change.position, change.position));
    const T bulge = T{0.5} * excess * kernels::inverse_sqrt(excess + std::numeric_limits<T>::min()) +
                    T{1e-3} * change.path +
                    4 * std::numeric_limits<T>::epsilon() * (std::abs(x.x) + std::abs(x.y) + std::abs(x.z));
    const Kinematics<T> after = moved(state, T{1}, change);
    T nearest_before = gap(cylinder, state, {}).value;
    T nearest_after = gap(cylinder, after, {}).value;
    for (int i = 0; i < plane_count; ++i) {
      const Plane<T> plane = planes[i];
      const T before = dot(plane.normal, x) - plane.level;
      const T side = i >= walls && before < 0 ? -1 : 1;
      nearest_before = std::min(nearest_before, side * before);
      nearest_after = std::min(nearest_after, side * (before + dot(plane.normal, change.position)));
    }
    // The 2% margin covers the rounding of the many steps that may use up the clearance.
    return nearest_before > bulge ? T{0.98} * (nearest_after - bulge) : -1;
  }

  /// The first end that a step meets, even if it only grazes it.
  CURLEW_HOST_DEVICE Crossing first_crossing(const Kinematics<T>& state, const Kinematics<T>& rate,
                                             const Step<T>& step) const {
    const Kinematics<T> after = moved(state, T{1}, step.change);
    Crossing first{-1, 2};
    for (int end = 0; end < count(); ++end) {
      const Gap from = gap(end, state, rate);
      if (from.value == endless<T>) continue;
      const Gap to = gap(end, after, step.final_rate);
      const bool is_plane = end >= first_plane + walls;
      const T margin = slack(end, state.position) + (is_plane ? blur : 0);
      // Arriving on a plane ends a track, so one that is on a plane started there, and may leave it.
      const bool is_on_it = is_plane && std::abs(from.value) <= margin;
      const T heading = from.slope != 0 ? from.slope : to.value;
      const T side = is_plane && (is_on_it ? heading : from.value) < 0 ? -1 : 1;
      // A track may run along a wall, or along the plane that it starts on, without crossing it.
      const T lift = is_wall(end) ? margin : is_on_it ? 2 * margin : 0;
      const T length = side * step.change.time;
      T share = first_root(side * from.value + lift, length * from.slope, side * to.value + lift,
                           length * to.slope);
      if (share > 1 && is_plane && arrives(end, state.position, after.position)) share = 1;
      if (share < first.share) first = {end, share};
    }
    return first;
  }

  /// Whether a move ends beyond a plane, or so near that rounding could put it on either side.
  CURLEW_HOST_DEVICE bool arrives(int end, const Vec3<T>& from, const Vec3<T>& to) const {
    const Plane<T> plane = planes[end - first_plane];
    const T before = dot(plane.normal, from) - plane.level;
    const T left = (before < 0 ? -1 : 1) * (dot(plane.normal, to) - plane.level);
    const T margin = slack(end, from) + blur;
    return std::abs(before) > margin && left < std::abs(before) && left <= 2 * margin + slack(end, to);
  }
};

}  // namespace curlew::particles
