#pragma once

#include "physics/field_layout.hpp"
#include "physics/out_of_line.hpp"

namespace curlew::kernels::gpu {

/// A number at several of a lane's nodes or points, which the formulas take as they take a CPU's vector.
/// Their loads are then under way together. A lane has every fourth node.
template <class T, int size>
struct NodePack {
  static constexpr int stride = 4 * tile_size;

  NodePack() = default;
  CURLEW_HOST_DEVICE NodePack(T number) {
    CURLEW_UNROLL
    for (int i = 0; i < size; ++i) at[i] = number;
  }

  template <class Function>
  static CURLEW_HOST_DEVICE NodePack of(const Function& value_at) {
    NodePack pack;
    CURLEW_UNROLL
    for (int i = 0; i < size; ++i) pack.at[i] = value_at(i);
    return pack;
  }
  static CURLEW_HOST_DEVICE NodePack load(const T* first) {
    return of([&](int i) { return first[i * stride]; });
  }
  CURLEW_HOST_DEVICE void store(T* first) const {
    CURLEW_UNROLL
    for (int i = 0; i < size; ++i) first[i * stride] = at[i];
  }

  friend CURLEW_HOST_DEVICE NodePack operator+(const NodePack& a, const NodePack& b) {
    return of([&](int i) { return a.at[i] + b.at[i]; });
  }
  friend CURLEW_HOST_DEVICE NodePack operator-(const NodePack& a, const NodePack& b) {
    return of([&](int i) { return a.at[i] - b.at[i]; });
  }
  friend CURLEW_HOST_DEVICE NodePack operator*(const NodePack& a, const NodePack& b) {
    return of([&](int i) { return a.at[i] * b.at[i]; });
  }
  friend CURLEW_HOST_DEVICE NodePack operator/(const NodePack& a, const NodePack& b) {
    return of([&](int i) { return a.at[i] / b.at[i]; });
  }
  CURLEW_HOST_DEVICE NodePack operator-() const {
    return of([&](int i) { return -at[i]; });
  }
  CURLEW_HOST_DEVICE void operator+=(const NodePack& other) { *this = *this + other; }
  friend CURLEW_HOST_DEVICE NodePack where_positive(const NodePack& test, const NodePack& value) {
    return of([&](int i) { return test.at[i] > 0 ? value.at[i] : 0; });
  }

  T at[size];
};

/// Packs the vectors `vector_at(i)`.
template <class Pack, class Function>
__device__ __forceinline__ Vec3<Pack> packed(const Function& vector_at) {
  return {Pack::of([&](int i) { return vector_at(i).x; }), Pack::of([&](int i) { return vector_at(i).y; }),
          Pack::of([&](int i) { return vector_at(i).z; })};
}

template <class T, int size>
__device__ __forceinline__ Vec3<T> member(const Vec3<NodePack<T, size>>& pack, int i) {
  return {pack.x.at[i], pack.y.at[i], pack.z.at[i]};
}

}  // namespace curlew::kernels::gpu
