// Applies a general tile's weights on the tensor cores: interpolation, weights, projection (see weights.hpp).
#pragma once

#include "cuda/handover.cuh"

namespace curlew::kernels::gpu {

template <class Shape, class T>
__device__ __forceinline__ void weigh(WarpRates<Shape>& rates, const WeightView<T>& weights, int element,
                                      const Team<Shape>& team, const Handover<Shape>& handover) {
  constexpr int points = Shape::plan.points();
  if (!weights.curved.contains(element / tile_size)) {
    const auto weight = weights.at(element, 0);
#pragma unroll
    for (int i = 0; i < rates.size; ++i) rates.set(i, weight(rates.get(i)));
    return;
  }
  team.synchronize();
  handover.set_all(rates);
  team.synchronize();
  AtPoints<Shape> at_points;
  handover.interpolate(handover, at_points);
#pragma unroll
  for (int i = 0; i < at_points.size; ++i) {
    // Beyond the last point the sums are zero, so any weight will do.
    at_points.set(i, weights.at(element, min(handover.point_of(i), points - 1))(at_points.get(i)));
  }
  team.synchronize();
  handover.set_all(at_points);
  team.synchronize();
#pragma unroll
  for (int i = 0; i < rates.size; ++i) rates.set(i, {});
  handover.project(rates);
}

}  // namespace curlew::kernels::gpu
