// A whole Runge-Kutta stage in one persistent kernel, with one block per SM. Each team of warps loops over
// tiles: it loads one into shared memory, applies the operator and the update, and stores it.
#pragma once

#include "cuda/half_products.cuh"
#include "cuda/shared_flux.cuh"
#include "cuda/tile_update.cuh"
#include "cuda/warp_terms.cuh"
#include "cuda/warp_weights.cuh"
#include "device/overlap.hpp"

namespace curlew::kernels::gpu {

/// What a lane knows of its element and its face, before it reads any fields.
template <class T>
struct LaneGeometry {
  __device__ __forceinline__ LaneGeometry(const OperatorView<T>& op, int own_tile)
      : tile(own_tile),
        element(tile * tile_size + threadIdx.x % warp_size / faces_per_element),
        face(threadIdx.x % faces_per_element),
        edges(op.edges(element)),
        medium(op.medium(element)),
        outside_share(op.outside_share(element, face)),
        link(op.link(element, face)) {}

  __device__ __forceinline__ UpwindFlux<T> flux() const { return {edges, face, medium, outside_share}; }

  int tile, element, face;
  Edges<T> edges;
  Medium<T> medium;
  T outside_share;
  FaceLink link;
};

/// One thread's part in a stage.
template <class Shape>
class FusedStage {
  using T = typename Shape::Real;
  static constexpr int nodes = Shape::plan.nodes(), face_nodes = Shape::plan.face_nodes();
  static constexpr int resident_words = Shape::plan.resident_bytes() / sizeof(uint4);
  static constexpr OperandSource source = Shape::plan.tuning.operands;
  static constexpr LookAhead reach = Shape::plan.tuning.look_ahead;
  static constexpr bool reuses_tile = Shape::plan.tuning.reuses_tile,
                        shares_tile = Shape::plan.tuning.shares_tile;

 public:
  /// Brings the block's constants into shared memory.
  __device__ __forceinline__ FusedStage(const OperatorView<T>& op, const void* operators)
      : team(shared() + resident_words),
        operators_(static_cast<const Fragment<Shape>*>(resident_words > 0 ? shared() : operators)),
        lane_(threadIdx.x % warp_size),
        own_(team.element(lane_ / faces_per_element)) {
    constexpr int face_table_size = OperatorView<T>::face_node_rows * face_nodes;
    __shared__ std::uint8_t face_table[face_table_size];
    face_table_ = face_table;
    for (int i = threadIdx.x; i < resident_words; i += blockDim.x) {
      __pipeline_memcpy_async(shared() + i, static_cast<const uint4*>(operators) + i, sizeof(uint4));
    }
    __pipeline_commit();
    for (int i = threadIdx.x; i < face_table_size; i += blockDim.x) face_table[i] = op.face_nodes[i];
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  /// Prefetches for this tile, and for `next` unless that is negative.
  __device__ __forceinline__ void look_ahead(const LaneGeometry<T>& at, int next, const OperatorView<T>& op,
                                             const T* fields, const LowStorageUpdate<T>& update) const {
    constexpr FieldLayout layout = FieldLayout::by_element(nodes);
    if (reach != LookAhead::nothing && next >= 0) {
      if constexpr (reach == LookAhead::next_tile) {
        team.prefetch(fields + layout.tile_start(next), layout.values_per_tile());
        prefetch_stored(team, update, next);
      }
      team.prefetch(op.number(next * tile_size, 0), ElementRows::count * tile_size);
      team.prefetch(op.links + ElementRows::link(next * tile_size, 0), faces_per_element * tile_size);
    }

    // Nearer neighbours need no prefetch, since other teams are loading them.
    constexpr int near_tiles = 64;
    if (reach != LookAhead::geometry || source != OperandSource::each_warp || at.link.is_in_halo() ||
        abs(at.link.element() / tile_size - at.tile) <= near_tiles) {
      return;
    }
    const T* const neighbour = fields + std::int64_t{at.link.element()} * layout.lane_stride;
#pragma unroll
    for (int i = 0; i < layout.lane_stride; i += 128 / sizeof(T)) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(neighbour + i));
    }
  }

  /// The rates of D and B from the curl and the flux. The tile must have begun to load. `meanwhile`
  /// prefetches what the later steps need.
  template <class Prefetch>
  __device__ __forceinline__ WarpRates<Shape> rates_of(const LaneGeometry<T>& at,
                                                       const OperatorInput<T>& input,
                                                       const Prefetch& meanwhile) const {
    const std::uint8_t* const inside_nodes = face_table_ + at.face * face_nodes;
    WarpRates<Shape> rates(operators_, team.warp(), lane_, own_);
    if constexpr (source == OperandSource::split_in_halves) {
      HalfProducts<Shape> products(team, {at.link, input, face_table_, nodes, face_nodes}, lane_);
      team.finish_loading();
      products.hand_over(rates, at.edges, at.flux(), own_, inside_nodes);
      meanwhile();
      products.multiply(rates, at.edges, operators_);
    } else if constexpr (source == OperandSource::shared_flux) {
      const SharedFlux<Shape> flux({at.link, input, face_table_, nodes, face_nodes}, team.warp());
      team.finish_loading();
      flux.hand_over(at.flux(), own_, inside_nodes, handover());
      meanwhile();
      rates.take_curl(at.edges);
      team.synchronize();
      handover().lift(rates);
    } else {
      team.finish_loading();
      rates.take_curl(at.edges);
      meanwhile();
      OutsideFace<T> outside(at.link, input, face_table_, nodes, face_nodes);
      if (shares_tile && !at.link.is_in_halo() && at.link.element() / tile_size == at.tile) {
        outside.read_from(team.element(at.link.element() % tile_size));
      }
      rates.add_flux(at.flux(), inside_nodes, outside);
    }
    return rates;
  }

  /// Turns the rates into those of E and H.
  static __device__ __forceinline__ void enter_medium(WarpRates<Shape>& rates, const Medium<T>& medium) {
#pragma unroll
    for (int i = 0; i < rates.size; ++i) rates.set(i, rate_in(medium, rates.get(i)));
  }

  /// The same with a general tile's weights and terms.
  __device__ __forceinline__ void enter_medium(WarpRates<Shape>& rates, const LaneGeometry<T>& at,
                                               const LevelWork<T>& work,
                                               const WarpTerms<Shape>& terms) const {
    if (work.weights.tiles.contains(at.tile)) {
      weigh(rates, work.weights, at.element, team, handover());
      if (reuses_tile && work.weights.curved.contains(at.tile)) reload(work.input.fields, at.tile);
    }
    enter_medium(rates, at.medium);
    if (!work.bulk.tiles.contains(at.tile)) return;
    terms.add_currents(rates, own_);
    if (!terms.tile_has_pml()) return;
    terms.add_pml(rates, team, handover());
    if constexpr (reuses_tile) reload(work.input.fields, at.tile);
  }

  __device__ __forceinline__ void finish(WarpRates<Shape>& rates, const LaneGeometry<T>& at,
                                         const LowStorageUpdate<T>& update) const {
    update.adds_to_next ? reload(update.next_fields, at.tile) : team.synchronize();
    apply(update, rates, at.element, own_);
    team.store(update.next_fields, at.tile);
  }

  Team<Shape> team;

 private:
  static __device__ __forceinline__ uint4* shared() {
    extern __shared__ uint4 words[];
    return words;
  }

  __device__ __forceinline__ Handover<Shape> handover() const { return {team, operators_, lane_}; }

  __device__ __forceinline__ void reload(const T* fields, int tile) const {
    team.synchronize();
    team.start_loading(fields, tile);
    team.finish_loading();
  }

  const Fragment<Shape>* operators_;
  const std::uint8_t* face_table_;
  int lane_;
  T* own_;
};

/// Sets the ghosts of a tile's faces towards the finer and the coarser time level. No other tile reads them.
template <class Shape, class T, class Faces>
__device__ __forceinline__ void blend_ghosts(const BlendByTile<T> (&blends)[2], Faces to_finer,
                                             Faces to_coarser, const Team<Shape>& team) {
  constexpr int face_nodes = Shape::plan.face_nodes();
  const int border = to_finer.end * face_nodes;
  team.for_each(
      to_finer.begin * face_nodes, border + (to_coarser.end - to_coarser.begin) * face_nodes, [&](int i) {
        blends[i < border ? 0 : 1].blend(i < border ? i : i - border + to_coarser.begin * face_nodes);
      });
  team.synchronize();
}

template <class Shape>
inline constexpr int most_block_threads = Shape::plan.team_threads() * Shape::plan.tuning.most_teams;

template <class Shape, class T = typename Shape::Real>
__global__ void __launch_bounds__(most_block_threads<Shape>, 1)
    plain_stage([[maybe_unused]] const FusedArguments<T> arguments,
                [[maybe_unused]] const LowStorageUpdate<T> update,
                [[maybe_unused]] const device::gpu::Overlap overlap) {
#if __CUDA_ARCH__ >= 800
  const FusedStage<Shape> stage(arguments.op, arguments.operators);
  const Team<Shape>& team = stage.team;
  overlap.begin();
  for (int tile = arguments.tiles.begin + team.index_in_grid(); tile < arguments.tiles.end;
       tile += team.count_in_grid()) {
    __builtin_assume(tile >= 0);
    team.start_loading(arguments.input.fields, tile);
    const LaneGeometry<T> at(arguments.op, tile);
    const int next = tile + team.count_in_grid();
    stage.look_ahead(at, next < arguments.tiles.end ? next : -1, arguments.op, arguments.input.fields,
                     update);
    WarpRates<Shape> rates = stage.rates_of(at, arguments.input, [&] {
      if (Shape::plan.tuning.look_ahead != LookAhead::next_tile) prefetch_stored(team, update, tile);
    });
    stage.enter_medium(rates, at.medium);
    stage.finish(rates, at, update);
  }
  overlap.end();
#endif
}

/// The last tiles of a level cost the most, so it takes them first.
template <class Shape, class T = typename Shape::Real>
__global__ void __launch_bounds__(most_block_threads<Shape>, 1)
    general_stage([[maybe_unused]] const __grid_constant__ GeneralArguments<T> arguments,
                  [[maybe_unused]] const device::gpu::Overlap overlap) {
#if __CUDA_ARCH__ >= 800
  const FusedStage<Shape> stage(arguments.op, arguments.operators);
  const Team<Shape>& team = stage.team;
  const int first =
      arguments.tiles.end - 1 - (arguments.deals_tiles ? team.index_across_blocks() : team.index_in_grid());
  for (int tile = first; tile >= arguments.tiles.begin; tile -= team.count_in_grid()) {
    __builtin_assume(tile >= 0);
    const LaneGeometry<T> at(arguments.op, tile);
    int level = 0;
    while (tile >= arguments.levels[level].tiles.end) ++level;
    const LevelWork<T>& work = arguments.levels[level];
    const WarpTerms<Shape> terms(work, at.element);
    typename BlendByTile<T>::Faces interfaces[2] = {};
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      if (work.blends[side].faces != nullptr)
        interfaces[side] = work.blends[side].faces[tile - work.tiles.begin];
    }
    if (tile == first) overlap.begin();

    team.start_loading(work.input.fields, tile);
    if (interfaces[0].end + interfaces[1].end > 0)
      blend_ghosts(work.blends, interfaces[0], interfaces[1], team);
    const int next = tile - team.count_in_grid();
    stage.look_ahead(at, next >= arguments.tiles.begin ? next : -1, arguments.op, work.input.fields,
                     work.update);
    WarpRates<Shape> rates = stage.rates_of(at, work.input, [&] {
      // A short range is in the cache already.
      if (arguments.deals_tiles) return;
      prefetch_stored(team, work.update, tile);
      if (work.weights.tiles.contains(tile)) {
        team.prefetch(work.weights.values + work.weights.offset(tile * tile_size, 0),
                      work.weights.curved.contains(tile) ? work.weights.values_per_tile()
                                                         : work.weights.values_per_point());
      }
      if (team.warp() == 0) terms.prefetch(at.face);
    });
    stage.enter_medium(rates, at, work, terms);
    stage.finish(rates, at, work.update);
  }
  overlap.end();
#endif
}

template <class Shape>
CompiledKernel compiled() {
  if constexpr (Shape::plan.kind == TileKind::plain) {
    return {reinterpret_cast<const void*>(plain_stage<Shape>), Shape::plan};
  } else {
    return {reinterpret_cast<const void*>(general_stage<Shape>), Shape::plan};
  }
}

}  // namespace curlew::kernels::gpu
