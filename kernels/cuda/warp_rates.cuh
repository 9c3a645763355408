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

namespace curlew::kernels::gpu {

/// One lane's share of the rates of D and B on a tile.
template <class Shape>
class WarpRates
    : public LaneSums<typename Shape::Real, Shape::plan.blocks_per_warp(), Shape::plan.rounds_sums()> {
  using T = typename Shape::Real;
  static constexpr int element_nodes = Shape::plan.nodes();
  static constexpr int face_nodes = Shape::plan.face_nodes();
  static constexpr int curl_steps = Shape::plan.curl_steps();
  static constexpr int lift_steps = Shape::plan.lift_steps();
  static constexpr int blocks = Shape::plan.blocks_per_warp();
  static constexpr int output_blocks = Shape::plan.output_blocks();
  static constexpr int lift_start = Shape::plan.lift_start();
  static constexpr int unroll = Shape::plan.tuning.unroll;

 public:
  using Base = LaneSums<T, blocks, Shape::plan.rounds_sums()>;
  template <class Stored, int steps, int parts>
  using Reader = FragmentReader<Stored, steps, parts, blocks, output_blocks, Shape::plan.tuning.reads_ahead>;
  using Base::add_products, Base::get, Base::set, Base::size;

  /// `warp` counts within the team. `own` is this lane's element, in shared memory.
  __device__ __forceinline__ WarpRates(const Fragment<Shape>* operators, int warp, int lane, const T* own)
      : operators_(operators + warp * blocks * warp_size + lane),
        own_(own),
        slot_(lane % 4),
        first_node_(warp * blocks * node_block + slot_) {}

  /// The node of this lane's i-th sum. The last few may be padding, beyond the element's nodes.
  __device__ __forceinline__ int node(int i) const { return first_node_ + 4 * i; }

  /// This lane's i-th operand in a product with the fields.
  __device__ __forceinline__ EH<T> field_operand(int i) const {
    // Beyond the last node the operator is zero, so any finite value will do.
    return load_node(own_, min(4 * i + slot_, element_nodes - 1));
  }

  /// Must come before the flux, since it changes the sums to Cartesian components.
  __device__ __forceinline__ void take_curl(const Edges<T>& edges) {
    Reader<Fragment<Shape>, curl_steps, 3> derivatives(operators_);
#pragma unroll unroll
    for (int step = 0; step < curl_steps; ++step) {
      Operands<T> sources;
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        sources.set(half, curl_sources(edges, field_operand(2 * step + half)));
      }
      this->add_curl(sources, [&](int axis, int block) { return derivatives(step, axis, block); });
    }
    to_cartesian(edges);
  }

  __device__ __forceinline__ void to_cartesian(const Edges<T>& edges) {
    const CurlToCartesian<T> transform(edges);
#pragma unroll
    for (int i = 0; i < size; ++i) set(i, transform(get(i)));
  }

  /// `inside_nodes` lists the nodes of this lane's face.
  __device__ __forceinline__ void add_flux(const UpwindFlux<T>& flux, const std::uint8_t* inside_nodes,
                                           const OutsideFace<T>& outside) {
    // The gather runs a step ahead of the products, which hide its latency.
    EH<T> neighbour[2] = {outside[0], outside[1]};
    Reader<Fragment<Shape>, lift_steps, 1> lift(operators_ + lift_start);
#pragma unroll unroll
    for (int step = 0; step < lift_steps; ++step) {
      Operands<T> fluxes;
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const int i = 2 * step + half;
        fluxes.set(half, flux(load_node(own_, inside_nodes[min(i, face_nodes - 1)]), neighbour[half]));
        if (i + 2 < face_nodes) neighbour[half] = outside[i + 2];
      }
      add_products(fluxes, [&](int block) { return lift(step, 0, block); });
    }
  }

 private:
  const Fragment<Shape>* operators_;
  const T* own_;
  int slot_;
  int first_node_;
};

}  // namespace curlew::kernels::gpu
