// Products of the reference element's matrices with a tile's values in lanes. Each keeps a block of four rows
// in registers; the sums are named one by one because vectors of run-time length cannot form an array.
// Highway includes this file once for each instruction set.
#if defined(CURLEW_CPU_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CURLEW_CPU_PRODUCTS_INL
#undef CURLEW_CPU_PRODUCTS_INL
#else
#define CURLEW_CPU_PRODUCTS_INL
#endif

#include <hwy/highway.h>

#include "cpu/look_ahead.hpp"
#include "cpu/tile_kernels.hpp"
#include "physics/flux_along_face.hpp"

HWY_BEFORE_NAMESPACE();
namespace curlew::kernels::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

static_assert(row_block == 4);

// In FieldLayout::by_lane a node is one row of a matrix, with a run of E and H lanes for each axis.
constexpr std::ptrdiff_t axis_run = FieldLayout::by_lane(1).axis_stride;
constexpr std::ptrdiff_t node_run = FieldLayout::by_lane(1).node_stride;
/// A flux is tangential to its face, so a face node has only two such runs.
constexpr std::ptrdiff_t face_node_run = 2 * axis_run;

template <class Tag, class T, class V>
HWY_INLINE void add_plain(Tag tag, const T* entry, V x, V y, V z, V& sum_x, V& sum_y, V& sum_z) {
  const V weight = hn::Set(tag, *entry);
  sum_x = hn::MulAdd(weight, x, sum_x);
  sum_y = hn::MulAdd(weight, y, sum_y);
  sum_z = hn::MulAdd(weight, z, sum_z);
}

template <class Tag, class T, class V>
HWY_INLINE void add_pair(Tag tag, const T* entry, V a, V b, V& sum_a, V& sum_b) {
  const V weight = hn::Set(tag, *entry);
  sum_a = hn::MulAdd(weight, a, sum_a);
  sum_b = hn::MulAdd(weight, b, sum_b);
}

/// Adds one column's share of the reference curl to a row.
template <class Tag, class T, class V>
HWY_INLINE void add_curl(Tag tag, const T* derivative, V r, V s, V t, V& sum_r, V& sum_s, V& sum_t) {
  const V along_r = hn::Set(tag, derivative[0]);
  sum_t = hn::MulAdd(along_r, s, sum_t);
  sum_s = hn::NegMulAdd(along_r, t, sum_s);
  const V along_s = hn::Set(tag, derivative[row_block]);
  sum_r = hn::MulAdd(along_s, t, sum_r);
  sum_t = hn::NegMulAdd(along_s, r, sum_t);
  const V along_t = hn::Set(tag, derivative[row_block + row_block]);
  sum_s = hn::MulAdd(along_t, r, sum_s);
  sum_r = hn::NegMulAdd(along_t, s, sum_r);
}

enum class Product { curl, plain };

template <Product product, class Tag, class T, class V>
HWY_INLINE void add_column(Tag tag, const T* entry, V x, V y, V z, V& sum_x, V& sum_y, V& sum_z) {
  if constexpr (product == Product::curl) {
    add_curl(tag, entry, x, y, z, sum_x, sum_y, sum_z);
  } else {
    add_plain(tag, entry, x, y, z, sum_x, sum_y, sum_z);
  }
}

template <class Tag, class T, class V>
HWY_INLINE void store_row(Tag tag, T* row, V x, V y, V z) {
  hn::Store(x, tag, row);
  hn::Store(y, tag, row + axis_run);
  hn::Store(z, tag, row + 2 * axis_run);
}

/// products = matrix × operands. Product::curl requires `ahead`.
template <Product product, class T>
HWY_NOINLINE void multiply(const T* matrix, int rows, int columns, const T* operands, T* products,
                           LookAhead* ahead = nullptr) {
  constexpr std::ptrdiff_t entries = (product == Product::curl ? 3 : 1) * std::ptrdiff_t{row_block};
  const hn::CappedTag<T, axis_run> tag;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(tag));
  for (int row = 0; row < rows; row += row_block, matrix += columns * entries) {
    for (std::ptrdiff_t lane = 0; lane < axis_run; lane += lanes) {
      auto x0 = hn::Zero(tag), y0 = x0, z0 = x0, x1 = x0, y1 = x0, z1 = x0;
      auto x2 = x0, y2 = x0, z2 = x0, x3 = x0, y3 = x0, z3 = x0;
      const T* entry = matrix;
      const T* operand = operands + lane;
      for (int column = 0; column < columns; ++column, entry += entries, operand += node_run) {
        if (product == Product::curl && column % 2 == 0) ahead->advance();
        const auto x = hn::Load(tag, operand);
        const auto y = hn::Load(tag, operand + axis_run);
        const auto z = hn::Load(tag, operand + 2 * axis_run);
        add_column<product>(tag, entry, x, y, z, x0, y0, z0);
        add_column<product>(tag, entry + 1, x, y, z, x1, y1, z1);
        add_column<product>(tag, entry + 2, x, y, z, x2, y2, z2);
        add_column<product>(tag, entry + 3, x, y, z, x3, y3, z3);
      }
      T* const out = products + row * node_run + lane;
      store_row(tag, out, x0, y0, z0);
      store_row(tag, out + node_run, x1, y1, z1);
      store_row(tag, out + 2 * node_run, x2, y2, z2);
      store_row(tag, out + 3 * node_run, x3, y3, z3);
    }
  }
}

/// A matrix and its operands. With no columns, the product is skipped.
template <class T>
struct Factors {
  const T* matrix = nullptr;
  const T* operands = nullptr;
  std::ptrdiff_t columns = 0;
};

/// products = the lifted fluxes + the curl at the nodes, all in reference components.
template <class T>
HWY_NOINLINE void lift_and_raise(int rows, const Factors<T> fluxes, const Factors<T> curl, T* products,
                                 LookAhead& ahead) {
  const hn::CappedTag<T, axis_run> tag;
  using V = decltype(hn::Zero(tag));
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(tag));
  for (int row = 0; row < rows; row += row_block) {
    for (std::ptrdiff_t lane = 0; lane < axis_run; lane += lanes) {
      const T* entry = fluxes.matrix + row * fluxes.columns;
      const T* operand = fluxes.operands + lane;
      const auto add_face = [&](V& a0, V& a1, V& a2, V& a3, V& b0, V& b1, V& b2, V& b3) HWY_ATTR {
        ahead.advance();
        const T* const end = entry + fluxes.columns / faces_per_element * row_block;
        for (; entry != end; entry += row_block, operand += face_node_run) {
          const V a = hn::Load(tag, operand), b = hn::Load(tag, operand + axis_run);
          add_pair(tag, entry, a, b, a0, b0);
          add_pair(tag, entry + 1, a, b, a1, b1);
          add_pair(tag, entry + 2, a, b, a2, b2);
          add_pair(tag, entry + 3, a, b, a3, b3);
        }
      };
      static_assert(axes_along_face == decltype(axes_along_face){{{2, 1}, {1, 2}, {2, 0}, {0, 1}}});
      V s0 = hn::Zero(tag), s1 = s0, s2 = s0, s3 = s0, t0 = s0, t1 = s0, t2 = s0, t3 = s0;
      add_face(t0, t1, t2, t3, s0, s1, s2, s3);
      V r0 = hn::Neg(hn::Add(s0, t0)), r1 = hn::Neg(hn::Add(s1, t1));
      V r2 = hn::Neg(hn::Add(s2, t2)), r3 = hn::Neg(hn::Add(s3, t3));
      add_face(s0, s1, s2, s3, t0, t1, t2, t3);
      add_face(t0, t1, t2, t3, r0, r1, r2, r3);
      add_face(r0, r1, r2, r3, s0, s1, s2, s3);

      entry = curl.matrix + row * curl.columns;
      operand = curl.operands + lane;
      for (int column = 0; column < curl.columns; ++column, entry += row_block, operand += node_run) {
        const V r = hn::Load(tag, operand);
        const V s = hn::Load(tag, operand + axis_run);
        const V t = hn::Load(tag, operand + 2 * axis_run);
        add_plain(tag, entry, r, s, t, r0, s0, t0);
        add_plain(tag, entry + 1, r, s, t, r1, s1, t1);
        add_plain(tag, entry + 2, r, s, t, r2, s2, t2);
        add_plain(tag, entry + 3, r, s, t, r3, s3, t3);
      }
      T* const out = products + row * node_run + lane;
      store_row(tag, out, r0, s0, t0);
      store_row(tag, out + node_run, r1, s1, t1);
      store_row(tag, out + 2 * node_run, r2, s2, t2);
      store_row(tag, out + 3 * node_run, r3, s3, t3);
    }
  }
}

}  // namespace curlew::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
