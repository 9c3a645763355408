// How a track's tangent meets a wire or a plane.
#pragma once

#include "fit/measurements.hpp"
#include "particles/tracking/motion.hpp"

namespace curlew::fit {

template <class T>
struct Approach {
  T ahead;           ///< the c t to the wire's closest approach, or to the plane
  T distance;        ///< there, from the wire or from the measured coordinate
  Vec3<T> gradient;  ///< of that distance, by the track's position

  CURLEW_HOST_DEVICE static Approach to_line(const Point& point, const Point& direction,
                                             const Vec3<T>& position, const particles::Kinematics<T>& rate) {
    const Vec3<T> along = convert<T>(direction);
    const Point from_point = convert<double>(position) - point;
    const Vec3<T> offset = convert<T>(from_point - dot(from_point, direction) * direction);
    const Vec3<T> velocity = rate.position - dot(rate.position, along) * along;
    const T square = dot(velocity, velocity);
    const bool is_parallel = square < T{1e-8} * rate.path * rate.path;
    const Vec3<T> normal =
        is_parallel ? kernels::inverse_sqrt(dot(offset, offset) + std::numeric_limits<T>::min()) * offset
                    : kernels::inverse_sqrt(square) * cross(velocity, along);
    return {is_parallel ? 0 : -dot(offset, velocity) / square, dot(normal, offset), normal};
  }

  CURLEW_HOST_DEVICE static Approach to_strip(const Sensor& plane, double measured, const Vec3<T>& position,
                                              const particles::Kinematics<T>& rate) {
    return to_line(plane.point + measured * plane.axis, cross(plane.direction, plane.axis), position, rate);
  }

  CURLEW_HOST_DEVICE static Approach to_plane(const Sensor& plane, double measured, const Vec3<T>& position,
                                              const particles::Kinematics<T>& rate) {
    const Point from_point = convert<double>(position) - plane.point;
    const Vec3<T> normal = convert<T>(plane.direction), axis = convert<T>(plane.axis);
    const T closing = dot(normal, rate.position), sliding = dot(axis, rate.position);
    const T ahead = -static_cast<T>(dot(plane.direction, from_point)) / closing;
    return {ahead, static_cast<T>(dot(plane.axis, from_point) - measured) + ahead * sliding,
            axis - sliding / closing * normal};
  }
};

}  // namespace curlew::fit
