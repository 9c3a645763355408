#pragma once

#include "cuda/team.cuh"
#include "cuda/warp_rates.cuh"

namespace curlew::kernels::gpu {

/// Applies the low-storage update to a lane's nodes of `own`. The residual (FieldLayout::by_fragment) uses
/// streaming loads and stores, to leave the caches to the neighbour gather.
template <class Shape, class T>
__device__ __forceinline__ void apply(const LowStorageUpdate<T>& update, WarpRates<Shape>& rates, int element,
                                      T* own) {
  constexpr int nodes = Shape::plan.nodes();
  constexpr FieldLayout layout = FieldLayout::by_fragment(nodes);
  T* const first_residual = update.residual + layout.offset(element, rates.node(0));
  const auto residual = [&](int i, int axis) {
    const int node_offset = (rates.node(i) - rates.node(0)) * layout.node_stride;
    return reinterpret_cast<Pair<T>*>(first_residual + node_offset + axis * layout.axis_stride);
  };

  // All loads are issued before the first store, which might alias them.
#pragma unroll
  for (int i = 0; i < rates.size; ++i) {
    EH<T> stored{};
    if (update.reads_residual && rates.node(i) < nodes) {
      const Pair<T> x = __ldcs(residual(i, 0)), y = __ldcs(residual(i, 1)), z = __ldcs(residual(i, 2));
      stored = {{x.x, y.x, z.x}, {x.y, y.y, z.y}};
    }
    rates.set(i, update.increment(stored, rates.get(i)));
  }

  T taint = 0;
#pragma unroll
  for (int i = 0; i < rates.size; ++i) {
    if (rates.node(i) >= nodes) continue;
    const EH<T> q = update.advanced(load_node(own, rates.node(i)), rates.get(i));
    store_node(own, rates.node(i), q);
    taint = add_taint(taint, q);
    if (!update.writes_residual) continue;
    const EH<T> stored = update.to_store(rates.get(i));
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) __stcs(residual(i, axis), Pair<T>{stored.E[axis], stored.H[axis]});
  }
  if (taint != 0) update.fault.report(element);
}

/// Prefetches the array that the update reads besides the fields, if there is one.
template <class Shape, class T>
__device__ __forceinline__ void prefetch_stored(const Team<Shape>& team, const LowStorageUpdate<T>& update,
                                                int tile) {
  constexpr FieldLayout layout = FieldLayout::by_element(Shape::plan.nodes());
  if (!update.reads_residual && !update.adds_to_next) return;
  team.prefetch((update.adds_to_next ? update.next_fields : update.residual) + layout.tile_start(tile),
                layout.values_per_tile());
}

}  // namespace curlew::kernels::gpu
