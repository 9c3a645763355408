// Weight-adjusted DG for curved and anisotropic elements, which together are called "general".
//
// A curved element stores the covariant Piola transform Gᵀ E, with G the Jacobian of the map from its affine
// element. Curl, flux and lift are then those of the affine element, and the curvature acts as a medium. The
// rates of D and B are interpolated to quadrature points, multiplied by  W = Gᵀ ε⁻¹ G / det G,  and projected
// back. This is symmetric positive definite, so it is energy stable (Chan, Hewett and Warburton, 2017).
#pragma once

#include "core/mat3.hpp"
#include "physics/field_layout.hpp"

namespace curlew::kernels {

/// The weights of the general tiles, relative to each element's scalar medium: [tile][point][entry][lane].
/// The tiles and elements are those of a batch, whose columns share one copy of the values.
template <class T>
struct WeightView {
  static constexpr int matrix_entries = 6;  // xx xy xz yy yz zz

  TileRange tiles;
  int points;
  bool has_two;  ///< whether H has its own weight, as only anisotropic media need
  const T* values;
  Batch batch;
  TileRange curved{};  ///< In the other tiles, all points have one weight, which may act at the nodes.

  CURLEW_HOST_DEVICE int values_per_point() const { return (has_two ? 2 : 1) * matrix_entries * tile_size; }
  CURLEW_HOST_DEVICE int values_per_tile() const { return points * values_per_point(); }
  CURLEW_HOST_DEVICE std::int64_t offset(int element, int point) const {
    return std::int64_t{batch.plain_tile(element / tile_size - tiles.begin)} * values_per_tile() +
           (point * values_per_point() + element % tile_size);
  }

  template <class Value>
  struct Pair {
    Mat3<Value> for_e, for_h;

    CURLEW_HOST_DEVICE EH<Value> operator()(const EH<Value>& q) const { return {for_e * q.E, for_h * q.H}; }
  };

  template <class Value = T>
  CURLEW_HOST_DEVICE Pair<Value> at(int element, int point) const {
    const T* const first = values + offset(element, point);
    const Mat3<Value> for_e = load_symmetric<Value>(first);
    return {for_e, has_two ? load_symmetric<Value>(first + matrix_entries * tile_size) : for_e};
  }

 private:
  template <class Value>
  CURLEW_HOST_DEVICE static Mat3<Value> load_symmetric(const T* first) {
    const Vec3<Value> x = load_vector<Value>(first, tile_size);
    const Vec3<Value> rest = load_vector<Value>(first + 3 * tile_size, tile_size);
    return {x, {x.y, rest.x, rest.y}, {x.z, rest.y, rest.z}};
  }
};

}  // namespace curlew::kernels
