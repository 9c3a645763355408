#pragma once

#include <array>

#include "cuda/fused_plan.hpp"

namespace curlew::kernels::gpu {

namespace tuned {

using enum LookAhead;
using enum OperandSource;
inline constexpr int fully = 64;

// The fastest settings on an H100, for orders 1 to 8. Most are close to spilling registers.
inline constexpr std::array<FusedTuning, element::highest_order> plain_single{{
    {1, 24, true, fully, next_tile},
    {1, 20, true, fully, geometry, each_warp, false, true},
    {1, 16, true, fully},
    {1, 12, true, 1, geometry, each_warp, false, true},
    {1, 8, true, 1, geometry, each_warp, true, true},
    {4, 3, false, fully, geometry, split_in_halves},
    {4, 2, false, 2, geometry, split_in_halves},
    {7, 2, false, 1, geometry, split_in_halves},
}};

inline constexpr std::array<FusedTuning, element::highest_order> plain_double{{
    {1, 16, true, fully},
    {1, 12, true, fully},
    {1, 8, true, fully},
    {1, 8, true, 1, geometry, each_warp, false, true},
    {4, 3, false, 1, geometry, shared_flux, false, false, true},
    {6, 2, false, 1, geometry, shared_flux, false, false, true},
    {4, 2, false, 1, geometry, shared_flux, false, false, true},
    {7, 1, false, 2, next_tile, shared_flux},
}};

inline constexpr std::array<FusedTuning, element::highest_order> general_single{{
    {1, 20, true, fully},
    {1, 16, true, fully},
    {1, 12, true, fully},
    {1, 8, true, 1, nothing, each_warp, true},
    {4, 3, false, 1, nothing, split_in_halves, true, false, true},
    {4, 3, false, 1, nothing, split_in_halves, true, false, true},
    {8, 2, false, 1, nothing, split_in_halves, true, false, true},
    {8, 2, false, 1, nothing, split_in_halves, true, false, true},
}};

inline constexpr std::array<FusedTuning, element::highest_order> general_double{{
    {1, 12, true, fully},
    {1, 8, true, fully},
    {1, 8, true, fully},
    {2, 4, true, 1},
    {2, 4, false, 1},
    {4, 2, false, 2},
    {8, 1, false, 2},
    {8, 1, false, 2},
}};

// For orders 2 to 4. The others' general shapes are about as wide as they can be.
inline constexpr std::array<FusedTuning, 3> wide_single{{
    {2, 8, true, fully, nothing, shared_flux},
    {3, 4, true, fully, nothing, shared_flux},
    {6, 2, true, fully, nothing, shared_flux},
}};

inline constexpr std::array<FusedTuning, 3> wide_double{{
    {2, 4, true, fully, nothing, shared_flux},
    {3, 2, true, fully, nothing, shared_flux},
    {6, 1, true, fully, nothing, shared_flux},
}};

}  // namespace tuned

template <class T, int order, TileKind kind>
struct TunedShape {
  using Real = T;
  static constexpr FusedPlan plan{
      order, sizeof(T), kind,
      (kind == TileKind::plain
           ? (sizeof(T) == 4 ? tuned::plain_single : tuned::plain_double)
           : (sizeof(T) == 4 ? tuned::general_single : tuned::general_double))[order - 1]};
};

constexpr bool has_wide_shape(int order) { return order >= 2 && order <= 4; }

template <class T, int order>
struct WideShape {
  using Real = T;
  static constexpr FusedPlan plan{order, sizeof(T), TileKind::general,
                                  (sizeof(T) == 4 ? tuned::wide_single : tuned::wide_double)[order - 2]};
};

/// The least that a GPU with TF32 tensor cores gives a block, as on an RTX 4090 or an L40.
inline constexpr int least_shared_bytes = 99 * 1024;

/// The fallback for a GPU with too little shared memory for the tuned shape.
template <class Tuned>
struct CompactShape {
  using Real = typename Tuned::Real;
  static constexpr FusedPlan plan = [] {
    FusedPlan compact = Tuned::plan;
    compact.tuning.resident = false;
    compact.tuning.operands = OperandSource::each_warp;
    compact.tuning.reuses_tile = compact.kind == TileKind::general;
    return compact;
  }();
  static_assert(plan.fits(least_shared_bytes));
};

}  // namespace curlew::kernels::gpu
