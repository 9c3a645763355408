#pragma once

#include <array>

#include "cuda/fused_plan.hpp"

namespace curlew::gpu {

inline constexpr int fully = 64;

// The fastest of the settings tried on an H100, for orders 1 to 8.
inline constexpr std::array<FusedTuning, highest_order> single_tunings{{
    {1, 24, true, fully},
    {1, 24, true, fully},
    {1, 12, true, fully},
    {1, 8, true, fully},
    {1, 8, true, fully},
    {2, 4, false, 2},
    {3, 4, false, 2},
    {3, 4, false, 2},
}};

inline constexpr std::array<FusedTuning, highest_order> double_tunings{{
    {1, 12, true, fully},
    {1, 12, true, fully},
    {1, 8, true, fully},
    {1, 8, true, fully},
    {1, 5, true, fully},
    {3, 4, false, 2},
    {4, 3, false, 2},
    {4, 2, false, 2},
}};

template <class T, int order>
struct TunedShape {
  using Real = T;
  static constexpr FusedPlan plan{order, sizeof(T),
                                  (sizeof(T) == 4 ? single_tunings : double_tunings)[order - 1]};
};

}  // namespace curlew::gpu
