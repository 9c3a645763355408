#pragma once

#include <array>

#include "cuda/fused_plan.hpp"

namespace curlew::kernels::gpu {

inline constexpr int fully = 64;

// The fastest settings on an H100, for orders 1 to 8. Most are close to spilling registers.
inline constexpr std::array<FusedTuning, element::highest_order> single_tunings{{
    {1, 24, true, fully, false, false, LookAhead::next_tile},
    {1, 20, true, fully},
    {1, 16, true, fully},
    {1, 12, true, 1, false, false, LookAhead::geometry, true},
    {1, 8, true, 1},
    {2, 4, false, 2},
    {3, 4, false, 1},
    {4, 2, false, 2},
}};

inline constexpr std::array<FusedTuning, element::highest_order> double_tunings{{
    {1, 16, true, fully},
    {1, 12, true, fully},
    {1, 8, true, fully},
    {1, 8, true, 1, false, false, LookAhead::geometry, true},
    {2, 4, true, fully},
    {4, 2, false, 2},
    {4, 2, false, 1},
    {7, 1, false, 2},
}};

inline constexpr std::array<FusedTuning, element::highest_order> general_single_tunings{{
    {1, 24, true, fully},
    {1, 20, true, fully},
    {1, 12, true, fully},
    {1, 8, true, 1},
    {1, 8, false, 1},
    {4, 3, false, 2},
    {4, 2, false, 2},
    {8, 2, false, 1},
}};

inline constexpr std::array<FusedTuning, element::highest_order> general_double_tunings{{
    {1, 16, true, fully},
    {1, 12, true, fully},
    {1, 8, true, fully},
    {2, 4, true, 1},
    {2, 4, false, 1},
    {4, 2, false, 2},
    {8, 1, false, 2},
    {8, 1, false, 2},
}};

template <class T, int order, TileKind kind>
struct TunedShape {
  using Real = T;
  static constexpr FusedPlan plan{
      order, sizeof(T), kind,
      (kind == TileKind::plain
           ? (sizeof(T) == 4 ? single_tunings : double_tunings)
           : (sizeof(T) == 4 ? general_single_tunings : general_double_tunings))[order - 1]};
};

constexpr bool has_wide_shape(int order) { return order >= 2 && order <= 5; }

// For orders 2 to 5. The others' general shapes are as wide as they can be.
inline constexpr std::array<FusedTuning, 4> wide_single_tunings{{
    {2, 8, true, fully, true},
    {3, 5, true, fully, true},
    {6, 2, true, fully, true},
    {5, 2, true, fully, true, true},
}};

inline constexpr std::array<FusedTuning, 4> wide_double_tunings{{
    {2, 6, true, fully, true},
    {3, 4, true, fully, true},
    {6, 2, true, fully, true},
    {5, 2, false, 1, true},
}};

template <class T, int order>
struct WideShape {
  using Real = T;
  static constexpr FusedPlan plan{order, sizeof(T), TileKind::general,
                                  (sizeof(T) == 4 ? wide_single_tunings : wide_double_tunings)[order - 2]};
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
    compact.tuning.shares_flux = false;
    compact.tuning.reuses_tile = compact.kind == TileKind::general;
    return compact;
  }();
  static_assert(plan.fits(least_shared_bytes));
};

}  // namespace curlew::kernels::gpu
