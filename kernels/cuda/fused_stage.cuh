// A whole Runge-Kutta stage in one kernel. One block stays on each multiprocessor, and each of its teams
// takes tile after tile: into shared memory, through the operator and the update, and out again.
#pragma once

#include <cuda_pipeline.h>

#include "cuda/warp_rates.cuh"

namespace curlew::gpu {

/// The warps that share a tile, and the tile's room in shared memory.
template <class Shape>
class Team {
  using T = typename Shape::Real;
  static constexpr int threads = Shape::plan.team_threads();
  static constexpr int words = Shape::plan.tile_bytes() / sizeof(uint4);
  static constexpr int values_per_element = Shape::plan.nodes() * field_components;

 public:
  __device__ __forceinline__ explicit Team(uint4* room)
      : index_(threadIdx.x / threads), thread_(threadIdx.x % threads), tile_(room + index_ * words) {}

  __device__ __forceinline__ int index_in_grid() const { return blockIdx.x * teams_in_block() + index_; }
  __device__ __forceinline__ int count_in_grid() const { return gridDim.x * teams_in_block(); }
  __device__ __forceinline__ int warp() const { return thread_ / warp_size; }
  __device__ __forceinline__ T* element(int lane) const {
    return reinterpret_cast<T*>(tile_) + lane * values_per_element;
  }

  __device__ __forceinline__ void synchronize() const {
    if constexpr (threads == warp_size) {
      __syncwarp();
    } else {
      asm volatile("bar.sync %0, %1;" ::"r"(index_ + 1), "n"(threads) : "memory");
    }
  }

  __device__ __forceinline__ void start_loading(const T* fields, int tile) const {
    const uint4* const from = reinterpret_cast<const uint4*>(fields) + std::int64_t{tile} * words;
    for (int i = thread_; i < words; i += threads) {
      __pipeline_memcpy_async(tile_ + i, from + i, sizeof(uint4));
    }
    __pipeline_commit();
  }

  __device__ __forceinline__ void finish_loading() const {
    __pipeline_wait_prior(0);
    synchronize();
  }

  /// Each thread stores the words that it will load next, so no barrier need follow.
  __device__ __forceinline__ void store(T* fields, int tile) const {
    synchronize();
    uint4* const to = reinterpret_cast<uint4*>(fields) + std::int64_t{tile} * words;
    for (int i = thread_; i < words; i += threads) __stcs(to + i, tile_[i]);
  }

  __device__ __forceinline__ void prefetch([[maybe_unused]] const T* array, [[maybe_unused]] int tile) const {
#if __CUDA_ARCH__ >= 900
    const uint4* const from = reinterpret_cast<const uint4*>(array) + std::int64_t{tile} * words;
    if (thread_ == 0) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "n"(words * 16));
#endif
  }

 private:
  static __device__ __forceinline__ int teams_in_block() { return blockDim.x / threads; }

  int index_;
  int thread_;
  uint4* tile_;
};

/// Applies the low-storage update to a lane's nodes of `own`. The residual, in FieldLayout::by_fragment,
/// bypasses the caches, which the neighbour gather needs.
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

template <class Shape>
inline constexpr int most_block_threads = Shape::plan.team_threads() * Shape::plan.tuning.most_teams;

template <class Shape>
__global__ void __launch_bounds__(most_block_threads<Shape>, 1)
    fused_stage([[maybe_unused]] const FusedArguments<typename Shape::Real> arguments) {
#if __CUDA_ARCH__ >= 800
  using T = typename Shape::Real;
  constexpr FusedPlan plan = Shape::plan;
  constexpr int face_table_size = OperatorView<T>::face_node_rows * plan.face_nodes();
  constexpr int resident_words = plan.resident_bytes() / sizeof(uint4);
  const OperatorView<T>& op = arguments.op;
  const LowStorageUpdate<T>& update = arguments.update;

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
    team.finish_loading();

    WarpRates<Shape> rates(operators, team.warp(), lane, own);
    rates.take_curl(edges);
    if (update.reads_residual) team.prefetch(update.residual, tile);
    rates.add_flux(UpwindFlux<T>(edges, face, medium, outside_share), face_nodes + face * plan.face_nodes(),
                   OutsideFace<T>(link, arguments.input, face_nodes, plan.nodes(), plan.face_nodes()));

    team.synchronize();
    apply(update, rates, medium, element, own);
    team.store(update.next_fields, tile);
  }
#endif
}

}  // namespace curlew::gpu
