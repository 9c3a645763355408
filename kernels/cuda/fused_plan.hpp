// The launch plan that the fused kernel's host and device code share.
#pragma once

#include <optional>

#include "core/arithmetic.hpp"
#include "cuda/operator_fragment.hpp"
#include "element/node_counts.hpp"
#include "physics/level_work.hpp"

namespace curlew::kernels::gpu {

/// What a team prefetches into L2, besides its current tile's residual.
enum class LookAhead {
  nothing,
  geometry,  ///< the next tile's geometry, and the fields of this tile's distant neighbours
  next_tile  ///< all of the next tile, which pays only at low orders
};

/// How a team's warps come by the operands of the curl and the lift.
enum class OperandSource {
  each_warp,       ///< finds them all
  shared_flux,     ///< each finds a share of the flux, and hands that over
  split_in_halves  ///< each finds a share of both, and hands that over in half precision; see
                   ///< half_products.cuh
};

/// The launch configuration. A team of warps takes one tile, and each warp a share of its nodes.
struct FusedTuning {
  int team_warps;
  int most_teams;  ///< per block; fewer if shared memory runs out
  bool resident;   ///< whether the operators stay in shared memory, or stream through the caches
  int unroll;      ///< of the loops over the products
  LookAhead look_ahead = LookAhead::nothing;
  OperandSource operands = OperandSource::each_warp;
  bool packs_operators = false;  ///< see PackedFragment
  bool shares_tile = false;      ///< whether neighbours within the tile are read from shared memory
  bool reads_ahead = false;      ///< whether each operator fragment is read a step before its use
  bool reuses_tile = false;      ///< whether the handover overwrites the tile, which is then loaded again
};

/// A general tile may have weights (weights.hpp), bulk terms, and faces towards other time levels.
enum class TileKind { plain, general };

struct FusedPlan {
  int order;
  int real_bytes;
  TileKind kind;
  FusedTuning tuning;

  constexpr int nodes() const { return element::nodes_per_element(order); }
  constexpr int face_nodes() const { return element::nodes_per_face(order); }
  /// Each step of the curl takes a block of nodes, and each step of the lift two nodes of every face.
  constexpr int curl_steps() const { return groups_of(node_block, nodes()); }
  constexpr int lift_steps() const { return groups_of(2, face_nodes()); }
  /// In half precision, a step takes twice as many.
  constexpr bool is_in_halves() const { return tuning.operands == OperandSource::split_in_halves; }
  constexpr int half_curl_steps() const { return groups_of(2, curl_steps()); }
  constexpr int half_lift_steps() const { return groups_of(2, lift_steps()); }
  constexpr int blocks_per_warp() const { return groups_of(tuning.team_warps, curl_steps()); }
  constexpr int output_blocks() const { return blocks_per_warp() * tuning.team_warps; }

  /// A general tile's rates are also interpolated to the quadrature points, and projected back.
  constexpr int points() const { return kind == TileKind::general ? element::quadrature_points(order) : 0; }
  constexpr int point_steps() const { return groups_of(node_block, points()); }
  constexpr int point_blocks_per_warp() const { return groups_of(tuning.team_warps, point_steps()); }
  constexpr int point_blocks() const { return point_blocks_per_warp() * tuning.team_warps; }

  /// Each operator is [column block][output block][lane]. Their order is: the r, s and t derivatives for each
  /// curl step, the lift, the projection from the quadrature points, and the interpolation to them.
  constexpr int fragment_bytes() const { return tuning.packs_operators ? 8 : 16; }
  constexpr int lift_start() const {
    return 3 * (is_in_halves() ? half_curl_steps() : curl_steps()) * output_blocks() * warp_size;
  }
  constexpr int from_points_start() const {
    const int end =
        lift_start() + (is_in_halves() ? half_lift_steps() : lift_steps()) * output_blocks() * warp_size;
    return is_in_halves() ? end * sizeof(HalfFragment) / fragment_bytes() : end;
  }
  constexpr int to_points_start() const {
    return from_points_start() + point_steps() * output_blocks() * warp_size;
  }
  constexpr int fragments() const { return to_points_start() + curl_steps() * point_blocks() * warp_size; }

  /// Tensor cores truncate as they accumulate, so the error grows with the length of the sum, and would
  /// exceed 5e-6 at these orders. There, each step is accumulated separately and added with rounding.
  constexpr bool rounds_sums() const { return real_bytes == 4 && order >= (kind == TileKind::plain ? 7 : 6); }

  /// The sizes of the terms' NodePacks. Most shapes lack the registers for them.
  constexpr bool has_packs() const { return real_bytes == 4 && (order == 3 || order == 4); }
  constexpr int pml_pack() const { return has_packs() ? 2 : 1; }
  constexpr int currents_pack() const { return has_packs() ? 3 : 1; }

  constexpr int team_threads() const { return tuning.team_warps * warp_size; }
  constexpr int tile_bytes() const { return FieldLayout::by_element(nodes()).values_per_tile() * real_bytes; }
  /// The shared memory in which a team's warps exchange sums between two products.
  constexpr int handover_bytes() const {
    const int blocks = std::max(kind == TileKind::general ? std::max(output_blocks(), point_blocks()) : 0,
                                tuning.operands == OperandSource::shared_flux ? lift_steps() : 0);
    const int of_halves =
        (half_curl_steps() + half_lift_steps()) * 6 * warp_size * 16 + tuning.team_warps * tile_size * 4;
    return std::max(FieldLayout::by_element(blocks * node_block).values_per_tile() * real_bytes,
                    is_in_halves() ? of_halves : 0);
  }
  constexpr int handover_start() const { return tuning.reuses_tile ? 0 : tile_bytes(); }
  constexpr int team_bytes() const { return std::max(tile_bytes(), handover_start() + handover_bytes()); }
  constexpr int resident_bytes() const { return tuning.resident ? fragments() * fragment_bytes() : 0; }

  /// The teams in a block that may have so much shared memory.
  constexpr int teams_within(int shared_bytes) const {
    constexpr int for_the_face_table = 256;
    return std::clamp((shared_bytes - for_the_face_table - resident_bytes()) / team_bytes(), 0,
                      tuning.most_teams);
  }
  constexpr bool fits(int shared_bytes) const {
    constexpr int fewest_useful_warps = 4;
    return teams_within(shared_bytes) * tuning.team_warps >= fewest_useful_warps;
  }
};

/// The update is a separate argument, since nvcc makes slower code for one of over 128 bytes.
template <class T>
struct FusedArguments {
  TileRange tiles;
  OperatorView<T> op;
  OperatorInput<T> input;
  const void* operators;
};
static_assert(sizeof(FusedArguments<double>) <= 128);

inline constexpr int most_joint_levels = 6;

/// For general tiles, which may be those of several time levels.
template <class T>
struct GeneralArguments {
  TileRange tiles;
  bool
      deals_tiles;  ///< whether successive tiles go to different blocks, which evens out a short range's work
  OperatorView<T> op;
  const void* operators;
  LevelWork<T> levels[most_joint_levels];
};

/// A kernel and its plan. One for plain tiles takes FusedArguments and a LowStorageUpdate, and one for
/// general tiles GeneralArguments.
struct CompiledKernel {
  const void* function = nullptr;
  FusedPlan plan{};
};

struct CompiledKernels {
  CompiledKernel plain, general;
  /// For general tiles, with more warps on each, where there are too few to fill the GPU.
  std::optional<CompiledKernel> wide;
};

/// The fastest kernels for a GPU with so much shared memory in a block. It is defined for the orders that the
/// build asks for.
template <class T, int order>
CompiledKernels compiled_fused_kernels(int shared_bytes);

}  // namespace curlew::kernels::gpu
