// Interpolation in a table of vectors, in the full precision of its type.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/vec3.hpp"
#include "physics/out_of_line.hpp"

namespace curlew::particles {

/// One axis of a map. The field is constant along an axis with only one node.
template <class T>
struct MapAxis {
  int count;
  T first, last;
  T inverse_step;
  const T* nodes;  ///< null if they are evenly spaced

  /// Whether x is in range, with slack so that rounding cannot exclude an end node.
  CURLEW_HOST_DEVICE bool holds(T x) const {
    const T slack = 4 * std::numeric_limits<T>::epsilon() * (std::abs(first) + std::abs(last));
    return count == 1 || (x >= first - slack && x <= last + slack);
  }

  CURLEW_HOST_DEVICE int cell_of(T x) const {
    if (nodes == nullptr) return std::clamp(static_cast<int>((x - first) * inverse_step), 0, count - 2);
    int low = 0;
    for (int high = count - 1; high - low > 1;) {
      const int middle = (low + high) / 2;
      (x < nodes[middle] ? high : low) = middle;
    }
    return low;
  }
};

/// Lagrange interpolation weights along one axis, for up to `most` nodes around a point.
template <class T, int most>
struct Stencil {
  int first = 0, size = 1;
  T weights[most] = {1};

  CURLEW_HOST_DEVICE Stencil(const MapAxis<T>& axis, T x) {
    if (axis.count == 1) return;
    size = std::min(int{most}, axis.count);
    first = std::clamp(axis.cell_of(x) - (size - 1) / 2, 0, axis.count - size);
    if constexpr (most == 4) {
      if (axis.nodes == nullptr && size == most) {  // The usual case needs no division.
        const T t = (x - axis.first) * axis.inverse_step - static_cast<T>(first + 1);
        const T inner = t * (t - 1) * (T{1} / 6), outer = (t + 1) * (t - 2) / 2;
        weights[0] = (2 - t) * inner;
        weights[1] = (t - 1) * outer;
        weights[2] = -t * outer;
        weights[3] = (t + 1) * inner;
        return;
      }
    }
    T offsets[most] = {};
    CURLEW_UNROLL
    for (int i = 0; i < most; ++i) {
      if (i < size) {
        offsets[i] = axis.nodes != nullptr ? (x - axis.nodes[first + i]) * axis.inverse_step
                                           : (x - axis.first) * axis.inverse_step - static_cast<T>(first + i);
      }
    }
    CURLEW_UNROLL
    for (int i = 0; i < most; ++i) {
      T above = 1;
      T below = 1;
      CURLEW_UNROLL
      for (int j = 0; j < most; ++j) {
        if (j == i || i >= size || j >= size) continue;
        above *= offsets[j];
        below *= axis.nodes != nullptr ? (axis.nodes[first + i] - axis.nodes[first + j]) * axis.inverse_step
                                       : static_cast<T>(i - j);
      }
      weights[i] = above / below;
    }
  }
};

template <class T>
struct alignas(4 * sizeof(T)) MapNode {
  Vec3<T> value;
};

/// The nodes are [x][y][z]. Those that are missing are NaN.
template <class T>
struct VectorTable {
  MapAxis<T> axes[3];
  bool is_cubic;
  const MapNode<T>* nodes;

  /// Zero outside, and NaN in a cell that lacks a node.
  CURLEW_HOST_DEVICE Vec3<T> operator()(const Vec3<T>& at) const {
    if (!(axes[0].holds(at.x) && axes[1].holds(at.y) && axes[2].holds(at.z))) return {};
    const Vec3<T> value = is_cubic ? interpolate<4>(at) : interpolate<2>(at);
    return std::isnan(value.x) ? beside_a_gap(at) : value;
  }

 private:
  /// Interpolates linearly from the nodes that exist. Missing nodes of negligible weight are ignored, since a
  /// track may run along, or end on, the face of a cell that lacks one.
  CURLEW_OUT_OF_LINE Vec3<T> beside_a_gap(Vec3<T> at) const {
    const Stencil<T, 2> x(axes[0], at.x);
    const Stencil<T, 2> y(axes[1], at.y);
    const Stencil<T, 2> z(axes[2], at.z);
    Vec3<T> sum{};
    T present = 0;
    for (int corner = 0; corner < x.size * y.size * z.size; ++corner) {
      const int i = corner / (y.size * z.size), j = corner / z.size % y.size, k = corner % z.size;
      const Vec3<T> value =
          nodes[(std::int64_t{x.first + i} * axes[1].count + y.first + j) * axes[2].count + z.first + k]
              .value;
      if (std::isnan(value.x)) continue;
      const T weight = x.weights[i] * y.weights[j] * z.weights[k];
      sum = sum + weight * value;
      present += weight;
    }
    return (present > T{0.999} ? 1 / present : std::numeric_limits<T>::quiet_NaN()) * sum;
  }

  template <int most>
  CURLEW_HOST_DEVICE Vec3<T> interpolate(const Vec3<T>& at) const {
    const Stencil<T, most> x(axes[0], at.x);
    const Stencil<T, most> y(axes[1], at.y);
    const Stencil<T, most> z(axes[2], at.z);
    Vec3<T> sum{};
    CURLEW_UNROLL
    for (int i = 0; i < most; ++i) {
      CURLEW_UNROLL
      for (int j = 0; j < most; ++j) {
        if (i >= x.size || j >= y.size) continue;
        const MapNode<T>* const row =
            nodes + ((std::int64_t{x.first + i} * axes[1].count + y.first + j) * axes[2].count + z.first);
        Vec3<T> along_z{};
        CURLEW_UNROLL
        for (int k = 0; k < most; ++k) {
          if (k >= z.size) continue;
          const MapNode<T> node = row[k];
          along_z = along_z + z.weights[k] * node.value;
        }
        sum = sum + x.weights[i] * y.weights[j] * along_z;
      }
    }
    return sum;
  }
};

}  // namespace curlew::particles
