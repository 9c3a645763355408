// The 16 × 8 × 8 matrix product of one warp, in either precision.
//
// Lane 4 g + t holds rows g and g + 8 of the left operand at columns t and t + 4, and the same rows of
// the sums at columns 2 t and 2 t + 1. Here row g is E of element g, and row g + 8 is its H.
#pragma once

#include "core/eh.hpp"
#include "cuda/operator_fragment.hpp"

namespace curlew::kernels::gpu {

/// A lane's share of the sums: E and H of one element at two nodes.
template <class T>
struct Sums {
  T e[2], h[2];
};

/// A lane's share of the left operand: E and H of one element at two nodes.
template <class T>
class Operand;

/// TF32 keeps 11 bits, so both sides are split into a high and a low part. Three products then give all
/// 24 bits of single precision.
template <>
class Operand<float> {
 public:
  __device__ __forceinline__ void set(int node, float e, float h) {
    split(2 * node, e);
    split(2 * node + 1, h);
  }

  __device__ __forceinline__ Operand operator-() const {
    return {{-high[0], -high[1], -high[2], -high[3]}, {-low[0], -low[1], -low[2], -low[3]}};
  }

  __device__ __forceinline__ void multiply_into(Sums<float>& sums,
                                                const OperatorFragment<float>& right) const {
    product(sums, low, right.high);
    product(sums, high, right.low);
    product(sums, high, right.high);
  }

  float high[4], low[4];

 private:
  __device__ __forceinline__ void split(int i, float value) {
    high[i] = rounded_to_tf32(value);
    low[i] = value - high[i];
  }

  static __device__ __forceinline__ void product(Sums<float>& c, const float (&a)[4], const float (&b)[2]) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(c.e[0]), "+f"(c.e[1]), "+f"(c.h[0]), "+f"(c.h[1])
        : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
          "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b[0])), "r"(__float_as_uint(b[1])));
  }
};

template <>
class Operand<double> {
 public:
  __device__ __forceinline__ void set(int node, double e, double h) {
    values[2 * node] = e;
    values[2 * node + 1] = h;
  }

  __device__ __forceinline__ Operand operator-() const {
    return {{-values[0], -values[1], -values[2], -values[3]}};
  }

  __device__ __forceinline__ void multiply_into(Sums<double>& c,
                                                const OperatorFragment<double>& right) const {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+d"(c.e[0]), "+d"(c.e[1]), "+d"(c.h[0]), "+d"(c.h[1])
        : "d"(values[0]), "d"(values[1]), "d"(values[2]), "d"(values[3]), "d"(right.values[0]),
          "d"(right.values[1]));
#else
    for (int node = 0; node < 2; ++node) {
      quarter_product(c.e, values[2 * node], right.values[node]);
      quarter_product(c.h, values[2 * node + 1], right.values[node]);
    }
#endif
  }

  double values[4];

#if __CUDA_ARCH__ < 900
 private:
  static __device__ __forceinline__ void quarter_product(double (&c)[2], double a, double b) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(c[0]), "+d"(c[1])
        : "d"(a), "d"(b));
  }
#endif
};

/// A lane's operands for the three axes.
template <class T>
struct Operands {
  Operand<T> along[3];

  __device__ __forceinline__ void set(int node, const EH<T>& value) {
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) along[axis].set(node, value.E[axis], value.H[axis]);
  }
};

/// A lane's share of a product with `blocks` blocks of outputs: all six values, at two nodes of each block.
template <class T, int blocks, bool rounds_sums>
class LaneSums {
 public:
  static constexpr int size = 2 * blocks;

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

  /// Calls `multiply` to accumulate products into one block's sums for the three axes.
  template <bool rounds = rounds_sums, class Multiply>
  __device__ __forceinline__ void add_to_block(int block, const Multiply& multiply) {
    if constexpr (rounds) {
      Sums<T> parts[3] = {};
      multiply(parts);
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        Sums<T>& sums = sums_[block][axis];
        const Sums<T>& part = parts[axis];
        sums = {{sums.e[0] + part.e[0], sums.e[1] + part.e[1]},
                {sums.h[0] + part.h[0], sums.h[1] + part.h[1]}};
      }
    } else {
      multiply(sums_[block]);
    }
  }

  /// Multiplies all three axes by one column block of an operator, whose fragments `fragment_of(block)`
  /// gives.
  template <bool rounds = rounds_sums, class Left, class Source>
  __device__ __forceinline__ void add_products(const Left& left, const Source& fragment_of) {
#pragma unroll
    for (int block = 0; block < blocks; ++block) {
      const auto right = fragment_of(block);
      add_to_block<rounds>(block, [&](Sums<T>(&sums)[3]) {
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) left.along[axis].multiply_into(sums[axis], right);
      });
    }
  }

  /// One step of the reference curl. `derivative_of(axis, block)` gives the fragments.
  template <class Left, class Source>
  __device__ __forceinline__ void add_curl(const Left& sources, const Source& derivative_of) {
    // With `rounds_sums`, all three directions go at once. Otherwise one at a time is faster.
    constexpr int directions = rounds_sums ? 3 : 1;
#pragma unroll
    for (int first = 0; first < 3; first += directions) {
#pragma unroll
      for (int block = 0; block < blocks; ++block) {
        add_to_block(block, [&](Sums<T>(&sums)[3]) {
#pragma unroll
          for (int a = first; a < first + directions; ++a) {
            const int b = (a + 1) % 3, c = (a + 2) % 3;
            const auto derivative = derivative_of(a, block);
            sources.along[b].multiply_into(sums[c], derivative);
            (-sources.along[c]).multiply_into(sums[b], derivative);
          }
        });
      }
    }
  }

 private:
  Sums<T> sums_[blocks][3] = {};
};

/// Reads one lane's fragments of an operator, each once, step after step. A step has `parts` column blocks.
template <class Stored, int steps, int parts, int blocks, int output_blocks, bool reads_ahead>
class FragmentReader {
 public:
  __device__ __forceinline__ explicit FragmentReader(const Stored* first) : first_(first) {
#pragma unroll
    for (int i = 0; reads_ahead && i < parts * blocks; ++i)
      next_[i / blocks][i % blocks] = read(0, i / blocks, i % blocks);
  }

  __device__ __forceinline__ auto operator()(int step, int part, int block) {
    const auto own = unpacked(reads_ahead ? next_[part][block] : read(step, part, block));
    if constexpr (reads_ahead) next_[part][block] = read(min(step + 1, steps - 1), part, block);
    return own;
  }

 private:
  __device__ __forceinline__ Stored read(int step, int part, int block) const {
    return first_[((parts * step + part) * output_blocks + block) * warp_size];
  }

  const Stored* first_;
  Stored next_[parts][blocks];
};

}  // namespace curlew::kernels::gpu
