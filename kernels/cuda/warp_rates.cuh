// Curl, flux and lift on the tensor cores.
//
// A product's rows are one component of E and of H for a tile's eight elements, and its columns are nodes.
// Each lane thus holds all six values of one element at a few nodes, and applies the geometry and the
// flux in registers, between the products. The four lanes of an element each serve one of its faces.
#pragma once

#include "cuda/fused_plan.hpp"
#include "cuda/node_access.cuh"
#include "cuda/tensor_core.cuh"
#include "physics/curl.hpp"
#include "physics/upwind_flux.hpp"

namespace curlew::gpu {

/// One lane's share of the rates of D and B on a tile.
template <class Shape>
class WarpRates {
  using T = typename Shape::Real;
  static constexpr int element_nodes = Shape::plan.nodes();
  static constexpr int face_nodes = Shape::plan.face_nodes();
  static constexpr int curl_steps = Shape::plan.curl_steps();
  static constexpr int lift_steps = Shape::plan.lift_steps();
  static constexpr int blocks = Shape::plan.blocks_per_warp();
  static constexpr int output_blocks = Shape::plan.output_blocks();
  static constexpr int unroll = Shape::plan.tuning.unroll;

  // TF32 products truncate as they add, so the error grows with the chain's length, and would pass 5e-6
  // from order 7. There each product is summed apart and added with rounding, which costs 30% of the speed.
  static constexpr bool rounds_sums = std::is_same_v<T, float> && Shape::plan.order >= 7;

 public:
  /// The number of nodes that a lane holds. The last few may lie beyond the element's.
  static constexpr int size = 2 * blocks;

  /// `warp` counts within the team. `own` is this lane's element, in shared memory.
  __device__ __forceinline__ WarpRates(const OperatorFragment<T>* operators, int warp, int lane, const T* own)
      : operators_(operators + warp * blocks * warp_size + lane),
        own_(own),
        slot_(lane % 4),
        first_node_(warp * blocks * node_block + slot_) {}

  __device__ __forceinline__ int node(int i) const { return first_node_ + 4 * i; }

  __device__ __forceinline__ EH<T> get(int i) const {
    const Sums<T>(&sums)[3] = sums_[i / 2];
    return {{sums[0].e[i % 2], sums[1].e[i % 2], sums[2].e[i % 2]},
            {sums[0].h[i % 2], sums[1].h[i % 2], sums[2].h[i % 2]}};
  }

  __device__ __forceinline__ void set(int i, const EH<T>& value) {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      sums_[i / 2][axis].e[i % 2] = value.E[axis];
      sums_[i / 2][axis].h[i % 2] = value.H[axis];
    }
  }

  /// Must come before the flux, since it changes the sums to Cartesian components.
  __device__ __forceinline__ void take_curl(const Edges<T>& edges) {
#pragma unroll unroll
    for (int step = 0; step < curl_steps; ++step) {
      Operand<T> sources[3];
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        // Beyond the last node the operator is zero, so any finite value will do.
        const int source_node = min(node_block * step + 4 * half + slot_, element_nodes - 1);
        fill(sources, half, curl_sources(edges, load_node(own_, source_node)));
      }
#pragma unroll
      for (int a = 0; a < 3; ++a) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        const Operand<T> negated = -sources[c];
#pragma unroll
        for (int block = 0; block < blocks; ++block) {
          const OperatorFragment<T> derivative = fragment(3 * step + a, block);
          add_product(sums_[block][c], sources[b], derivative);
          add_product(sums_[block][b], negated, derivative);
        }
      }
    }
    const CurlToCartesian<T> to_cartesian(edges);
#pragma unroll
    for (int i = 0; i < size; ++i) set(i, to_cartesian(get(i)));
  }

  /// `inside_nodes` lists the nodes of this lane's face.
  __device__ __forceinline__ void add_flux(const UpwindFlux<T>& flux, const std::uint8_t* inside_nodes,
                                           const OutsideFace<T>& outside) {
    // The gather runs a step ahead of the products, which hide its latency.
    EH<T> beyond[2] = {outside[0], outside[1]};
#pragma unroll unroll
    for (int step = 0; step < lift_steps; ++step) {
      Operand<T> fluxes[3];
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const int i = 2 * step + half;
        fill(fluxes, half, flux(load_node(own_, inside_nodes[min(i, face_nodes - 1)]), beyond[half]));
        if (i + 2 < face_nodes) beyond[half] = outside[i + 2];
      }
#pragma unroll
      for (int block = 0; block < blocks; ++block) {
        const OperatorFragment<T> lift = fragment(3 * curl_steps + step, block);
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) add_product(sums_[block][axis], fluxes[axis], lift);
      }
    }
  }

 private:
  static __device__ __forceinline__ void add_product(Sums<T>& sums, const Operand<T>& left,
                                                     const OperatorFragment<T>& right) {
    if constexpr (rounds_sums) {
      Sums<T> part{};
      left.multiply_into(part, right);
      sums = {{sums.e[0] + part.e[0], sums.e[1] + part.e[1]}, {sums.h[0] + part.h[0], sums.h[1] + part.h[1]}};
    } else {
      left.multiply_into(sums, right);
    }
  }

  static __device__ __forceinline__ void fill(Operand<T> (&operands)[3], int half, const EH<T>& value) {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) operands[axis].set(half, value.E[axis], value.H[axis]);
  }

  __device__ __forceinline__ OperatorFragment<T> fragment(int column_block, int block) const {
    return operators_[(column_block * output_blocks + block) * warp_size];
  }

  const OperatorFragment<T>* operators_;
  const T* own_;
  int slot_;
  int first_node_;
  Sums<T> sums_[blocks][3] = {};
};

}  // namespace curlew::gpu
