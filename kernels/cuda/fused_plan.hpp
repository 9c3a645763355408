// What the fused kernel's host side and device side agree on.
#pragma once

#include "core/arithmetic.hpp"
#include "cuda/operator_fragment.hpp"
#include "element/node_counts.hpp"
#include "physics/low_storage_update.hpp"

namespace curlew::gpu {

/// How the work is laid on the GPU. A team of warps takes one tile, and each warp a share of its nodes.
struct FusedTuning {
  int team_warps;
  int most_teams;  ///< in a block; fewer where shared memory runs out
  bool resident;   ///< whether the operators stay in shared memory, or stream through the caches
  int unroll;      ///< of the loops over the products
};

struct FusedPlan {
  int order;
  int real_bytes;
  FusedTuning tuning;

  constexpr int nodes() const { return nodes_per_element(order); }
  constexpr int face_nodes() const { return nodes_per_face(order); }
  /// Each step of the curl takes a block of nodes, and each step of the lift two nodes of every face.
  constexpr int curl_steps() const { return groups_of(node_block, nodes()); }
  constexpr int lift_steps() const { return groups_of(2, face_nodes()); }
  constexpr int blocks_per_warp() const { return groups_of(tuning.team_warps, curl_steps()); }
  constexpr int output_blocks() const { return blocks_per_warp() * tuning.team_warps; }

  /// The operators are [column block][output block][lane]: r, s and t for each curl step, then the lift.
  constexpr int column_blocks() const { return 3 * curl_steps() + lift_steps(); }
  constexpr int fragments() const { return column_blocks() * output_blocks() * warp_size; }

  constexpr int team_threads() const { return tuning.team_warps * warp_size; }
  constexpr int tile_bytes() const { return FieldLayout::by_element(nodes()).values_per_tile() * real_bytes; }
  constexpr int resident_bytes() const { return tuning.resident ? fragments() * 16 : 0; }
};

template <class T>
struct FusedArguments {
  TileRange tiles;
  OperatorView<T> op;
  OperatorInput<T> input;
  const OperatorFragment<T>* operators;
  LowStorageUpdate<T> update;
};

/// A kernel that takes FusedArguments, and its plan.
struct CompiledKernel {
  const void* function = nullptr;
  FusedPlan plan{};
};

/// Defined for the orders that the build asks for.
template <class T, int order>
CompiledKernel compiled_fused_kernel();

}  // namespace curlew::gpu
