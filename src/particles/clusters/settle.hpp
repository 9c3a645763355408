#pragma once

#include "particles/clusters/cluster_site.hpp"

namespace curlew::particles {

/// SETTLE (Miyamoto and Kollman, 1992): closed-form constraints for a rigid isosceles triangle with equal
/// base masses. It works in double precision, since it finds small moves as differences of positions.
struct Settle {
  int apex, left, right;
  double end_share;  ///< the mass fraction of each base site
  double height, half_base;

  /// False if the moves are too large for any solution.
  template <class T>
  CURLEW_HOST_DEVICE bool hold_lengths(Site<T>* sites) const {
    const Point b0 = convert<double>(sites[left].offset) - convert<double>(sites[apex].offset);
    const Point c0 = convert<double>(sites[right].offset) - convert<double>(sites[apex].offset);
    const Point a = convert<double>(sites[apex].move);
    const Point b = b0 + convert<double>(sites[left].move);
    const Point c = c0 + convert<double>(sites[right].move);
    const Point centre = (1 - 2 * end_share) * a + end_share * (b + c);

    // The constraint forces act in the old plane, so the new heights above it are known. They fix two of the
    // three rotation angles.
    const auto unit = [](const Point& v) { return kernels::inverse_sqrt(dot(v, v)) * v; };
    const Point normal = unit(cross(b0, c0));
    const Point across = unit(cross(a - centre, normal));
    const Tensor frame{across, cross(normal, across), normal};
    const Point a1 = frame * (a - centre), b1 = frame * (b - centre), c1 = frame * (c - centre);
    const double above = 2 * end_share * height;
    const double sin_pitch = a1.z / above;
    const double cos_pitch = std::sqrt(1 - sin_pitch * sin_pitch);
    const double sin_roll = (b1.z - c1.z) / (2 * half_base * cos_pitch);
    const double reach = half_base * std::sqrt(1 - sin_roll * sin_roll);
    const double base = (above - height) * cos_pitch;
    const double skew = half_base * sin_roll * sin_pitch;
    const Point a2{0, above * cos_pitch, a1.z}, b2{-reach, base - skew, b1.z}, c2{reach, base + skew, c1.z};

    // The forces have no torque about the plane's normal, which fixes the third angle.
    const Point b_old = frame * b0, c_old = frame * c0;
    const double alpha = dot(b_old, b2) + dot(c_old, c2);
    const double beta = cross(b_old, b2).z + cross(c_old, c2).z;
    const double gamma = cross(b_old, b1).z + cross(c_old, c1).z;
    const double square = alpha * alpha + beta * beta;
    const double sine = (alpha * gamma - beta * std::sqrt(square - gamma * gamma)) / square;
    const double cosine = std::sqrt(1 - sine * sine);
    const auto move_to = [&](const Point& p, const Point& from) {
      return convert<T>(centre +
                        transposed(frame) * Point{cosine * p.x - sine * p.y, sine * p.x + cosine * p.y, p.z} -
                        from);
    };
    sites[apex].move = move_to(a2, {});
    sites[left].move = move_to(b2, b0);
    sites[right].move = move_to(c2, c0);
    return cosine >= 0;
  }

  /// The three impulses solve a linear system.
  template <class T>
  CURLEW_HOST_DEVICE void hold_rates(Site<T>* sites) const {
    Site<T>&a = sites[apex], &b = sites[left], &c = sites[right];
    const Vec3<T> ab = a.offset - b.offset, bc = b.offset - c.offset, ca = c.offset - a.offset;
    // The apex's inverse mass, in units of a base site's.
    const auto own = static_cast<T>(end_share) / static_cast<T>(1 - 2 * end_share);
    const Mat3<T> coupling{{(own + 1) * dot(ab, ab), -dot(ab, bc), -own * dot(ab, ca)},
                           {-dot(ab, bc), 2 * dot(bc, bc), -dot(bc, ca)},
                           {-own * dot(ab, ca), -dot(bc, ca), (own + 1) * dot(ca, ca)}};
    const Vec3<T> impulses = inverse(coupling) * Vec3<T>{dot(ab, b.move - a.move), dot(bc, c.move - b.move),
                                                         dot(ca, a.move - c.move)};
    a.move = a.move + own * (impulses.x * ab - impulses.z * ca);
    b.move = b.move + (impulses.y * bc - impulses.x * ab);
    c.move = c.move + (impulses.z * ca - impulses.y * bc);
  }
};

}  // namespace curlew::particles
