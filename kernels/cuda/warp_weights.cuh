// Applies a general tile's weights on the tensor cores: interpolation, weights, projection (see weights.hpp).
//
// A lane's accumulators already have the layout of the next product's operands, so a team's warps exchange
// them lane to lane through shared memory, with no shuffle and no bank conflict.
#pragma once

#include "cuda/team.cuh"
#include "cuda/warp_rates.cuh"

namespace curlew::kernels::gpu {

template <class Shape>
class WarpWeigher {
  using T = typename Shape::Real;
  using AtPoints = LaneSums<T, Shape::plan.point_blocks_per_warp(), Shape::plan.rounds_sums()>;

 public:
  __device__ __forceinline__ WarpWeigher(const Team<Shape>& team, const OperatorFragment<T>* operators,
                                         int lane)
      : team_(team),
        operators_(operators + lane),
        handover_(reinterpret_cast<Pair<T>*>(team.handover()) + lane),
        slot_(lane % 4) {}

  /// The team must synchronise before the next call.
  __device__ __forceinline__ void operator()(WarpRates<Shape>& rates, const WeightView<T>& weights,
                                             int element) const {
    constexpr FusedPlan plan = Shape::plan;
    hand_over(rates);
    AtPoints at_points;
    multiply<plan.curl_steps(), plan.point_blocks()>(plan.to_points_start(), at_points);
#pragma unroll
    for (int i = 0; i < AtPoints::size; ++i) {
      // Beyond the last point the sums are zero, so any weight will do.
      const int point = min(4 * (team_.warp() * AtPoints::size + i) + slot_, plan.points() - 1);
      at_points.set(i, weights.at(element, point)(at_points.get(i)));
    }
    team_.synchronize();
    hand_over(at_points);
#pragma unroll
    for (int i = 0; i < rates.size; ++i) rates.set(i, {});
    multiply<plan.point_steps(), plan.output_blocks()>(plan.from_points_start(), rates);
  }

 private:
  __device__ __forceinline__ Pair<T>& handed(int i, int axis) const {
    return handover_[(3 * i + axis) * warp_size];
  }

  template <class Outputs>
  __device__ __forceinline__ void hand_over(const Outputs& sums) const {
#pragma unroll
    for (int i = 0; i < Outputs::size; ++i) {
      const EH<T> value = sums.get(i);
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        handed(team_.warp() * Outputs::size + i, axis) = {value.E[axis], value.H[axis]};
      }
    }
    team_.synchronize();
  }

  template <int steps, int output_blocks, class Outputs>
  __device__ __forceinline__ void multiply(int operator_start, Outputs& sums) const {
    constexpr int unroll = Shape::plan.tuning.unroll;
    const OperatorFragment<T>* const fragments =
        operators_ + operator_start + team_.warp() * Outputs::size / 2 * warp_size;
#pragma unroll unroll
    for (int step = 0; step < steps; ++step) {
      Operands<T> operands;
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const Pair<T> x = handed(2 * step + half, 0), y = handed(2 * step + half, 1),
                      z = handed(2 * step + half, 2);
        operands.set(half, {{x.x, y.x, z.x}, {x.y, y.y, z.y}});
      }
      sums.add_products(operands, fragments + step * output_blocks * warp_size);
    }
  }

  const Team<Shape>& team_;
  const OperatorFragment<T>* operators_;
  Pair<T>* handover_;
  int slot_;
};

}  // namespace curlew::kernels::gpu
