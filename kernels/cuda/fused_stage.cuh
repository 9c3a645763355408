// A whole Runge-Kutta stage in one persistent kernel, with one block per SM. Each team of warps loops over
// tiles: it loads one into shared memory, applies the operator and the update, and stores it.
#pragma once

#include "cuda/warp_weights.cuh"

namespace curlew::kernels::gpu {

/// Applies the low-storage update to a lane's nodes of `own`. The residual (FieldLayout::by_fragment) uses
/// streaming loads and stores, to leave the caches to the neighbour gather.
template <class Shape, class T>
__device__ __forceinline__ void apply(const LowStorageUpdate<T>& update, WarpRates<Shape>& rates,
                                      const Medium<T>& medium, int element, T* own) {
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
    rates.set(i, update.increment(stored, rate_in(medium, rates.get(i))));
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

template <class Shape, class T>
__device__ __forceinline__ void look_ahead(const Team<Shape>& team, const FusedArguments<T>& arguments,
                                           const LowStorageUpdate<T>& update, int tile, FaceLink link) {
  constexpr LookAhead reach = Shape::plan.tuning.look_ahead;
  constexpr FieldLayout layout = FieldLayout::by_element(Shape::plan.nodes());
  if (const int next = tile + team.count_in_grid();
      reach != LookAhead::nothing && next < arguments.tiles.end) {
    if constexpr (reach == LookAhead::next_tile) {
      team.prefetch(arguments.input.fields + layout.tile_start(next), layout.values_per_tile());
      prefetch_stored(team, update, next);
    }
    team.prefetch(arguments.op.number(next * tile_size, 0), ElementRows::count * tile_size);
    team.prefetch(arguments.op.links + ElementRows::link(next * tile_size, 0), faces_per_element * tile_size);
  }

  // Nearer neighbours need no prefetch, since other teams are loading them.
  constexpr int near_tiles = 64;
  if (reach != LookAhead::geometry || link.is_in_halo() ||
      abs(link.element() / tile_size - tile) <= near_tiles)
    return;
  const T* const neighbour = arguments.input.fields + std::int64_t{link.element()} * layout.lane_stride;
#pragma unroll
  for (int i = 0; i < layout.lane_stride; i += 128 / sizeof(T)) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(neighbour + i));
  }
}

template <class Shape>
inline constexpr int most_block_threads = Shape::plan.team_threads() * Shape::plan.tuning.most_teams;

template <class Shape>
__global__ void __launch_bounds__(most_block_threads<Shape>, 1)
    fused_stage([[maybe_unused]] const FusedArguments<typename Shape::Real> arguments,
                [[maybe_unused]] const LowStorageUpdate<typename Shape::Real> update) {
#if __CUDA_ARCH__ >= 800
  using T = typename Shape::Real;
  constexpr FusedPlan plan = Shape::plan;
  constexpr int face_table_size = OperatorView<T>::face_node_rows * plan.face_nodes();
  constexpr int resident_words = plan.resident_bytes() / sizeof(uint4);
  const OperatorView<T>& op = arguments.op;

  extern __shared__ uint4 shared[];
  __shared__ std::uint8_t face_nodes[face_table_size];
  for (int i = threadIdx.x; i < face_table_size; i += blockDim.x) face_nodes[i] = op.face_nodes[i];
  const OperatorFragment<T>* operators = arguments.operators;
  if constexpr (plan.tuning.resident) {
    for (int i = threadIdx.x; i < resident_words; i += blockDim.x) {
      __pipeline_memcpy_async(shared + i, operators + i, sizeof(uint4));
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    operators = reinterpret_cast<const OperatorFragment<T>*>(shared);
  }
  __syncthreads();

  const Team<Shape> team(shared + resident_words);
  const int lane = threadIdx.x % warp_size;
  const int face = lane % faces_per_element;
  T* const own = team.element(lane / faces_per_element);

  for (int tile = arguments.tiles.begin + team.index_in_grid(); tile < arguments.tiles.end;
       tile += team.count_in_grid()) {
    __builtin_assume(tile >= 0);
    const int element = tile * tile_size + lane / faces_per_element;
    team.start_loading(arguments.input.fields, tile);
    const Edges<T> edges = op.edges(element);
    const Medium<T> medium = op.medium(element);
    const T outside_share = op.outside_share(element, face);
    const FaceLink link = op.link(element, face);
    look_ahead(team, arguments, update, tile, link);
    team.finish_loading();

    WarpRates<Shape> rates(operators, team.warp(), lane, own);
    rates.take_curl(edges);
    if constexpr (plan.tuning.look_ahead != LookAhead::next_tile) prefetch_stored(team, update, tile);
    if constexpr (plan.kind == TileKind::general) {
      team.prefetch(op.weights.values + op.weights.offset(tile * tile_size, 0), op.weights.values_per_tile());
    }
    OutsideFace<T> outside(link, arguments.input, face_nodes, plan.nodes(), plan.face_nodes());
    if (plan.tuning.shares_tile && !link.is_in_halo() && link.element() / tile_size == tile) {
      outside.read_from(team.element(link.element() % tile_size));
    }
    rates.add_flux(UpwindFlux<T>(edges, face, medium, outside_share), face_nodes + face * plan.face_nodes(),
                   outside);
    if constexpr (plan.kind == TileKind::general) {
      if constexpr (plan.tuning.reuses_tile) team.synchronize();
      WarpWeigher<Shape>(team, operators, lane)(rates, op.weights, element);
    }

    team.synchronize();
    if (update.adds_to_next || plan.tuning.reuses_tile) {
      team.start_loading(update.adds_to_next ? update.next_fields : arguments.input.fields, tile);
      team.finish_loading();
    }
    apply(update, rates, medium, element, own);
    team.store(update.next_fields, tile);
  }
#endif
}

}  // namespace curlew::kernels::gpu
