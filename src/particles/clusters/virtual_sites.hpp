#pragma once

#include "particles/clusters/cluster_site.hpp"

namespace curlew::particles {

template <class T>
struct Parent {
  int site;
  T origin, x, y;  ///< its weights in the three sums
};

/// A massless site, placed by three weighted sums of its parents' positions: an origin and vectors x and y.
template <class T>
struct VirtualSite {
  enum class Kind { average, out_of_plane, in_a_frame };

  Kind kind;
  int site;
  int first_parent, end_parent;
  Vec3<T> local;  ///< in the frame; out of plane, z is the weight of x × y

  CURLEW_HOST_DEVICE Vec3<T> place(const Parent<T>* parents, const Site<T>* sites) const {
    const auto [origin, x, y] = sums(parents, sites);
    if (kind == Kind::average) return origin;
    if (kind == Kind::out_of_plane) return origin + local.z * cross(x, y);
    const Vec3<T> along = unit(x);
    const Vec3<T> normal = unit(cross(x, y));
    return origin + local.x * along + local.y * cross(normal, along) + local.z * normal;
  }

  /// Distributes a force on the site to its parents by the chain rule, calling `give(parent, force)`.
  CURLEW_HOST_DEVICE void spread(const Vec3<T>& force, const Parent<T>* parents, const Site<T>* sites,
                                 const auto& give) const {
    Vec3<T> on_x{};
    Vec3<T> on_y{};
    if (kind != Kind::average) {
      const auto [origin, x, y] = sums(parents, sites);
      Vec3<T> on_product = local.z * force;
      if (kind == Kind::in_a_frame) {
        on_x = through_unit(x, local.x * force + local.y * cross(force, unit(cross(x, y))));
        on_product = through_unit(cross(x, y), on_product + local.y * cross(unit(x), force));
      }
      on_x = on_x + cross(y, on_product);
      on_y = cross(on_product, x);
    }
    for (int i = first_parent; i < end_parent; ++i) {
      give(parents[i].site, parents[i].origin * force + parents[i].x * on_x + parents[i].y * on_y);
    }
  }

  /// The site's velocity from its parents' `move`, by the transpose of `spread`.
  CURLEW_HOST_DEVICE Vec3<T> velocity(const Parent<T>* parents, const Site<T>* sites) const {
    Vec3<T> sum{};
    for (int axis = 0; axis < 3; ++axis) {
      T part = 0;
      const Vec3<T> direction{T(axis == 0), T(axis == 1), T(axis == 2)};
      spread(direction, parents, sites,
             [&](int parent, const Vec3<T>& share) { part += dot(share, sites[parent].move); });
      sum = sum + part * direction;
    }
    return sum;
  }

 private:
  CURLEW_HOST_DEVICE Mat3<T> sums(const Parent<T>* parents, const Site<T>* sites) const {
    Mat3<T> sum{};
    for (int i = first_parent; i < end_parent; ++i) {
      const Vec3<T> at = sites[parents[i].site].offset;
      sum = {sum.x + parents[i].origin * at, sum.y + parents[i].x * at, sum.z + parents[i].y * at};
    }
    return sum;
  }

  CURLEW_HOST_DEVICE static Vec3<T> unit(const Vec3<T>& v) { return kernels::inverse_sqrt(dot(v, v)) * v; }

  /// The chain rule through v / |v|: converts a force on the unit vector to one on v.
  CURLEW_HOST_DEVICE static Vec3<T> through_unit(const Vec3<T>& v, const Vec3<T>& force) {
    return kernels::inverse_sqrt(dot(v, v)) * (force - dot(force, unit(v)) * unit(v));
  }
};

}  // namespace curlew::particles
