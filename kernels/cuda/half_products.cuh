// Curl and lift in single precision, by products in half precision, which take twice the nodes of TF32's.
//
// As with TF32, both sides are split into a high and a low part, and three products give all 24 bits. Half
// precision has little range, so each element's operands are first scaled to below 2^15 by a power of two. A
// number then errs by no more than its own rounding, or 2^-39 of the element's largest.
#pragma once

#include <cuda_fp16.h>

#include "cuda/team.cuh"
#include "cuda/warp_rates.cuh"

namespace curlew::kernels::gpu {

/// A lane's share of the left operand of a 16 × 8 × 16 product: E and H of one element at two pairs of nodes.
struct HalfOperand {
  uint4 high, low;
  bool is_negated = false;  ///< The operator takes the sign, since it has half as many registers.

  __device__ __forceinline__ HalfOperand operator-() const { return {high, low, !is_negated}; }

  __device__ __forceinline__ void multiply_into(Sums<float>& sums, const HalfFragment& right) const {
    product(sums, low, right.high);
    product(sums, high, right.low);
    product(sums, high, right.high);
  }

 private:
  __device__ __forceinline__ void product(Sums<float>& c, const uint4& a, const std::uint32_t (&b)[2]) const {
    const std::uint32_t signs = is_negated ? 0x80008000U : 0;
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(c.e[0]), "+f"(c.e[1]), "+f"(c.h[0]), "+f"(c.h[1])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b[0] ^ signs), "r"(b[1] ^ signs));
  }
};

/// One lane's part in a tile's curl and lift. The team's warps take turns at the pairs of operands, and hand
/// them over as [step][axis][high, low][lane], with the curl's steps first.
template <class Shape>
class HalfProducts {
  static constexpr int warps = Shape::plan.tuning.team_warps, unroll = Shape::plan.tuning.unroll;
  static constexpr int face_nodes = Shape::plan.face_nodes();
  static constexpr int curl_steps = Shape::plan.half_curl_steps(), lift_steps = Shape::plan.half_lift_steps();
  static constexpr int own_curl_pairs = groups_of(warps, 2 * curl_steps),
                       own_lift_pairs = groups_of(warps, 2 * lift_steps);

 public:
  /// Starts the gather.
  __device__ __forceinline__ HalfProducts(const Team<Shape>& team, const OutsideFace<float>& outside,
                                          int lane)
      : team_(team), words_(reinterpret_cast<uint4*>(team.handover())), lane_(lane) {
#pragma unroll
    for (int i = 0; i < 2 * own_lift_pairs; ++i) on_face_[i] = outside[face_node(i)];
  }

  /// `own` is this lane's element, and `inside_nodes` lists the nodes of its face.
  __device__ __forceinline__ void hand_over(const WarpRates<Shape>& rates, const Edges<float>& edges,
                                            const UpwindFlux<float>& flux, const float* own,
                                            const std::uint8_t* inside_nodes) {
    // With this factor, the curl's sources are about as large as a flux of the same fields.
    const float square = dot(edges.r, edges.r) + dot(edges.s, edges.s) + dot(edges.t, edges.t);
    curl_unit_ = leading_bit_of(square);
    float largest = 0;
#pragma unroll
    for (int i = 0; i < 2 * own_curl_pairs; ++i) largest = larger(largest, rates.field_operand(operand(i)));
    largest *= sqrtf(3 * square) / curl_unit_;
#pragma unroll
    for (int i = 0; i < 2 * own_lift_pairs; ++i) {
      on_face_[i] = flux(load_node(own, inside_nodes[face_node(i)]), on_face_[i]);
      largest = larger(largest, on_face_[i]);
    }
    unit_ = leading_bit_of(fmaxf(largest_in_element(largest), 0x1p-100F)) * 0x1p-14F;

    const float scale = 1 / unit_, per_unit = 1 / curl_unit_;
    const Edges<float> scaled{per_unit * edges.r, per_unit * edges.s, per_unit * edges.t};
#pragma unroll
    for (int i = 0; i < 2 * own_curl_pairs; i += 2) {
      if (operand(i) >= 4 * curl_steps) break;
      set(operand(i) / 2, scale * curl_sources(scaled, rates.field_operand(operand(i))),
          scale * curl_sources(scaled, rates.field_operand(operand(i + 1))));
    }
#pragma unroll
    for (int i = 0; i < 2 * own_lift_pairs; i += 2) {
      if (operand(i) >= 4 * lift_steps) break;
      set(2 * curl_steps + operand(i) / 2, scale * on_face_[i], scale * on_face_[i + 1]);
    }
  }

  /// Sets the rates, once the team has handed all over.
  __device__ __forceinline__ void multiply(WarpRates<Shape>& rates, const Edges<float>& edges,
                                           const void* operators) const {
    using Rates = WarpRates<Shape>;
    const HalfFragment* const first =
        static_cast<const HalfFragment*>(operators) + team_.warp() * Rates::size / 2 * warp_size + lane_;
    typename Rates::template Reader<HalfFragment, curl_steps, 3> derivatives(first);
    team_.synchronize();
#pragma unroll unroll
    for (int step = 0; step < curl_steps; ++step) {
      rates.add_curl(operands_of(step), [&](int axis, int block) { return derivatives(step, axis, block); });
    }
    constexpr int lift_start = Shape::plan.lift_start();
    typename Rates::template Reader<HalfFragment, lift_steps, 1> lift(first + lift_start);
    rates.to_cartesian(edges);
    multiply_by(curl_unit_, rates);
#pragma unroll unroll
    for (int step = 0; step < lift_steps; ++step) {
      // These sums are short enough to need no rounding.
      rates.template add_products<false>(operands_of(curl_steps + step),
                                         [&](int block) { return lift(step, 0, block); });
    }
    multiply_by(unit_ / HalfFragment::scale, rates);
  }

 private:
  struct HalfOperands {
    HalfOperand along[3];
  };

  /// This warp's i-th operand of either product.
  __device__ __forceinline__ int operand(int i) const { return 2 * (team_.warp() + i / 2 * warps) + i % 2; }
  __device__ __forceinline__ int face_node(int i) const { return min(operand(i), face_nodes - 1); }

  static __device__ __forceinline__ float leading_bit_of(float number) {
    return __uint_as_float(__float_as_uint(number) & 0x7f800000U);
  }
  static __device__ __forceinline__ float larger(float so_far, const EH<float>& q) {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) so_far = fmaxf(so_far, fmaxf(fabsf(q.E[axis]), fabsf(q.H[axis])));
    return so_far;
  }
  static __device__ __forceinline__ void multiply_by(float factor, WarpRates<Shape>& rates) {
#pragma unroll
    for (int i = 0; i < rates.size; ++i) rates.set(i, factor * rates.get(i));
  }

  __device__ __forceinline__ float largest_in_element(float own) const {
    own = fmaxf(own, __shfl_xor_sync(~0U, own, 1));
    own = fmaxf(own, __shfl_xor_sync(~0U, own, 2));
    float* const by_warp =
        reinterpret_cast<float*>(words_ + (curl_steps + lift_steps) * 6 * warp_size) + lane_ / 4;
    if (lane_ % 4 == 0) by_warp[team_.warp() * tile_size] = own;
    team_.synchronize();
#pragma unroll
    for (int warp = 0; warp < warps; ++warp) own = fmaxf(own, by_warp[warp * tile_size]);
    return own;
  }

  __device__ __forceinline__ uint4& word(int step, int axis, int part) const {
    return words_[((3 * step + axis) * 2 + part) * warp_size + lane_];
  }

  __device__ __forceinline__ void set(int pair, const EH<float>& a, const EH<float>& b) const {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const uint2 e = split(a.E[axis], b.E[axis]), h = split(a.H[axis], b.H[axis]);
      reinterpret_cast<uint2*>(&word(pair / 2, axis, 0))[pair % 2] = {e.x, h.x};
      reinterpret_cast<uint2*>(&word(pair / 2, axis, 1))[pair % 2] = {e.y, h.y};
    }
  }

  /// The high parts of two numbers, and their low parts.
  static __device__ __forceinline__ uint2 split(float a, float b) {
    const __half2 high = __floats2half2_rn(a, b);
    const __half2 low = __floats2half2_rn(a - __low2float(high), b - __high2float(high));
    return {reinterpret_cast<const std::uint32_t&>(high), reinterpret_cast<const std::uint32_t&>(low)};
  }

  __device__ __forceinline__ HalfOperands operands_of(int step) const {
    return {{{word(step, 0, 0), word(step, 0, 1)},
             {word(step, 1, 0), word(step, 1, 1)},
             {word(step, 2, 0), word(step, 2, 1)}}};
  }

  const Team<Shape>& team_;
  uint4* words_;
  int lane_;
  EH<float> on_face_[2 * own_lift_pairs];  // the neighbour's fields, and then the flux
  float unit_ = 1, curl_unit_ = 1;
};

}  // namespace curlew::kernels::gpu
