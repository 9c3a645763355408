// SIMD vectors with one element per lane, and transposes to and from fields that are stored by element.
// Highway includes this file once for each instruction set.
#if defined(CURLEW_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CURLEW_CPU_LANES_INL
#undef CURLEW_CPU_LANES_INL
#else
#define CURLEW_CPU_LANES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <utility>

#include "physics/field_layout.hpp"

HWY_BEFORE_NAMESPACE();
namespace curlew::kernels::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// The compiler's own vector type has the arithmetic operators that the shared formulas use, on every
/// processor.
template <class T, int count>
struct VectorOf {
  using Type [[gnu::vector_size(count * sizeof(T))]] = T;
};

/// With scalable vectors (such as SVE), the compiler's vector type uses the minimum width.
constexpr int register_bytes = HWY_HAVE_SCALABLE ? 16 : std::max(16, HWY_MAX_BYTES);

/// A non-temporal store of one aligned register. Other threads see it after `hwy::FlushStream`.
template <class T, class Vector>
HWY_INLINE void stream(T* address, const Vector& values) {
#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<T> tag;
  hn::Stream(__builtin_bit_cast(hn::Vec<decltype(tag)>, values), tag, address);
#else
  store(address, values);
#endif
}

/// As many of a tile's lanes as one register holds.
template <class T>
struct LaneVector {
  /// Processors shuffle cheaply only within blocks of 16 bytes.
  static constexpr int block = 16 / sizeof(T);
  static constexpr int width = std::min<int>(register_bytes / sizeof(T), tile_size);
  using Type = typename VectorOf<T, width>::Type;

  /// For each lane, the address of one node's six values.
  template <class Number>
  using Addresses = std::array<Number*, width>;

  /// The addresses of the same node in consecutive elements.
  template <class Number>
  static HWY_INLINE Addresses<Number> evenly(Number* first, std::ptrdiff_t stride) {
    Addresses<Number> at;
#pragma GCC unroll 8
    for (int lane = 0; lane < width; ++lane) at[lane] = first + lane * stride;
    return at;
  }

  static HWY_INLINE EH<Type> gather(const Addresses<const T>& at) {
    Type values[field_components];
#pragma GCC unroll 3
    for (int first = 0; first + block <= field_components; first += 2) {  // blocks of four overlap
      Square rows;
#pragma GCC unroll 4
      for (int row = 0; row < block; ++row) rows[row] = load_blocks<width>(at.data() + row, first);
      const Square columns = transposed(rows);
#pragma GCC unroll 4
      for (int i = first == 0 ? 0 : block - 2; i < block; ++i) values[first + i] = columns[i];
    }
    return {{values[0], values[1], values[2]}, {values[3], values[4], values[5]}};
  }

  static HWY_INLINE void scatter(const Addresses<T>& at, const EH<Type>& q) {
    const Type values[field_components] = {q.E.x, q.E.y, q.E.z, q.H.x, q.H.y, q.H.z};
#pragma GCC unroll 3
    for (int first = 0; first + block <= field_components; first += 2) {
      Square columns;
#pragma GCC unroll 4
      for (int i = 0; i < block; ++i) columns[i] = values[first + i];
      const Square rows = transposed(columns);
#pragma GCC unroll 4
      for (int row = 0; row < block; ++row) store_blocks<width>(at.data() + row, first, rows[row]);
    }
  }

 private:
  struct Square {
    Type rows[block];
    HWY_INLINE Type& operator[](int i) { return rows[i]; }
    HWY_INLINE const Type& operator[](int i) const { return rows[i]; }
  };

  template <int first, class Vector, int... i>
  static HWY_INLINE auto pick(Vector a, Vector b, std::integer_sequence<int, i...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (first + i)...);
  }

  template <int count>
  static HWY_INLINE auto load_blocks(const T* const* at, int first) {
    if constexpr (count == block) {
      return load<typename VectorOf<T, block>::Type>(*at + first);
    } else {
      // Unlike the compiler's shuffle, this inserts straight from memory.
      using Half = hn::Vec<hn::FixedTag<T, count / 2>>;
      const auto low = __builtin_bit_cast(Half, load_blocks<count / 2>(at, first));
      const auto high = __builtin_bit_cast(Half, load_blocks<count / 2>(at + count / 2, first));
      return __builtin_bit_cast(typename VectorOf<T, count>::Type,
                                Combine(hn::FixedTag<T, count>{}, high, low));
    }
  }

  template <int count, class Vector>
  static HWY_INLINE void store_blocks(T* const* at, int first, Vector values) {
    if constexpr (count == block) {
      store(*at + first, values);
    } else {
      constexpr auto half = std::make_integer_sequence<int, count / 2>{};
      store_blocks<count / 2>(at, first, pick<0>(values, values, half));
      store_blocks<count / 2>(at + count / 2, first, pick<count / 2>(values, values, half));
    }
  }

  /// Interleaves runs of `run` values from `a` and `b`, taken from one half of each block.
  template <int run, int half, int... i>
  static HWY_INLINE Type zip(Type a, Type b, std::integer_sequence<int, i...> /*lanes*/) {
    return __builtin_shufflevector(a, b,
                                   (i / run % 2 * width + i / block * block + half * block / 2 +
                                    i % block / (2 * run) * run + i % run)...);
  }

  /// Transposes within each 16-byte block.
  static HWY_INLINE Square transposed(const Square& m) {
    constexpr auto all = std::make_integer_sequence<int, width>{};
    const Type low = zip<1, 0>(m[0], m[1], all), high = zip<1, 1>(m[0], m[1], all);
    if constexpr (block == 2) {
      return {{low, high}};
    } else {
      const Type next_low = zip<1, 0>(m[2], m[3], all), next_high = zip<1, 1>(m[2], m[3], all);
      return {{zip<2, 0>(low, next_low, all), zip<2, 1>(low, next_low, all), zip<2, 0>(high, next_high, all),
               zip<2, 1>(high, next_high, all)}};
    }
  }
};

}  // namespace curlew::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
