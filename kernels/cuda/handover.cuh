// How a team's warps pass one product's results on to the next.
//
// A lane's accumulators already have the layout of the next product's operands, so the warps exchange them
// lane to lane through shared memory, with no shuffle and no bank conflict.
#pragma once

#include "cuda/team.cuh"
#include "cuda/warp_rates.cuh"

namespace curlew::kernels::gpu {

/// One lane's share of the values at a tile's quadrature points.
template <class Shape>
using AtPoints =
    LaneSums<typename Shape::Real, Shape::plan.point_blocks_per_warp(), Shape::plan.rounds_sums()>;

/// One lane's operands. The i-th stands for the node or point  4 i + slot.
template <class Shape>
class Handover {
  using T = typename Shape::Real;

 public:
  __device__ __forceinline__ Handover(const Team<Shape>& team, const Fragment<Shape>* operators, int lane)
      : operators_(operators + lane),
        values_(reinterpret_cast<Pair<T>*>(team.handover()) + lane),
        warp_(team.warp()),
        slot_(lane % 4) {}

  __device__ __forceinline__ EH<T> operator()(int i) const {
    const Pair<T> x = at(i, 0), y = at(i, 1), z = at(i, 2);
    return {{x.x, y.x, z.x}, {x.y, y.y, z.y}};
  }

  __device__ __forceinline__ void set(int i, const EH<T>& value) const {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) at(i, axis) = {value.E[axis], value.H[axis]};
  }

  /// The operand that this warp's i-th sum at the points becomes, and its point, which may be padding.
  __device__ __forceinline__ int operand_of(int i) const { return warp_ * AtPoints<Shape>::size + i; }
  __device__ __forceinline__ int point_of(int i) const { return 4 * operand_of(i) + slot_; }

  template <class Outputs>
  __device__ __forceinline__ void set_all(const Outputs& sums) const {
#pragma unroll
    for (int i = 0; i < Outputs::size; ++i) set(warp_ * Outputs::size + i, sums.get(i));
  }

  // Each adds this warp's share of a product with `operand(i)`.
  template <class Source>
  __device__ __forceinline__ void interpolate(const Source& operand, AtPoints<Shape>& sums) const {
    multiply<Shape::plan.curl_steps(), Shape::plan.point_blocks(), Shape::plan.to_points_start()>(operand,
                                                                                                  sums);
  }
  __device__ __forceinline__ void project(WarpRates<Shape>& sums) const {
    multiply<Shape::plan.point_steps(), Shape::plan.output_blocks(), Shape::plan.from_points_start()>(*this,
                                                                                                      sums);
  }
  __device__ __forceinline__ void lift(WarpRates<Shape>& sums) const {
    multiply<Shape::plan.lift_steps(), Shape::plan.output_blocks(), Shape::plan.lift_start()>(*this, sums);
  }

 private:
  __device__ __forceinline__ Pair<T>& at(int i, int axis) const {
    return values_[(3 * i + axis) * warp_size];
  }

  template <int steps, int output_blocks, int operator_start, class Source, class Outputs>
  __device__ __forceinline__ void multiply(const Source& operand, Outputs& sums) const {
    constexpr int unroll = Shape::plan.tuning.unroll;
    constexpr int blocks = Outputs::size / 2;
    FragmentReader<Fragment<Shape>, steps, 1, blocks, output_blocks, Shape::plan.tuning.reads_ahead>
        fragments(operators_ + operator_start + warp_ * blocks * warp_size);
#pragma unroll unroll
    for (int step = 0; step < steps; ++step) {
      Operands<T> operands;
#pragma unroll
      for (int half = 0; half < 2; ++half) operands.set(half, operand(2 * step + half));
      sums.add_products(operands, [&](int block) { return fragments(step, 0, block); });
    }
  }

  const Fragment<Shape>* operators_;
  Pair<T>* values_;
  int warp_, slot_;
};

}  // namespace curlew::kernels::gpu
