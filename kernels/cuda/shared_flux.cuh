#pragma once

#include "cuda/handover.cuh"

namespace curlew::kernels::gpu {

/// One lane's share of the flux, where the warps of a team take turns at the steps of the lift. All of its
/// gather is under way at once, before the sums need their registers.
template <class Shape>
class SharedFlux {
  using T = typename Shape::Real;
  static constexpr int warps = Shape::plan.tuning.team_warps, face_nodes = Shape::plan.face_nodes();
  static constexpr int operands = 2 * Shape::plan.lift_steps(), size = groups_of(warps, operands);

 public:
  __device__ __forceinline__ SharedFlux(const OutsideFace<T>& outside, int warp) : warp_(warp) {
#pragma unroll
    for (int i = 0; i < size; ++i) neighbour_[i] = outside[node(i)];
  }

  /// `own` is this lane's element, and `inside_nodes` lists the nodes of its face.
  __device__ __forceinline__ void hand_over(const UpwindFlux<T>& flux, const T* own,
                                            const std::uint8_t* inside_nodes,
                                            const Handover<Shape>& handover) const {
#pragma unroll
    for (int i = 0; i < size; ++i) {
      if (operand(i) < operands)
        handover.set(operand(i), flux(load_node(own, inside_nodes[node(i)]), neighbour_[i]));
    }
  }

 private:
  __device__ __forceinline__ int operand(int i) const { return warp_ + i * warps; }
  __device__ __forceinline__ int node(int i) const { return min(operand(i), face_nodes - 1); }

  int warp_;
  EH<T> neighbour_[size];
};

}  // namespace curlew::kernels::gpu
