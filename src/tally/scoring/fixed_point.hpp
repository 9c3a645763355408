// Reproducible sums, which do not depend on the order of their terms, over the whole range of a double.
//
// Each term is rounded to an integer whose unit depends on that term alone. Each unit has an accumulator, or
// "layer", and the units are 16 bits apart. So a term of 1e-30 keeps its digits beside one of 1.
#pragma once

#include <algorithm>
#include <cmath>

#include "physics/atomic.hpp"

namespace curlew::tally {

namespace fixed_point {

inline constexpr int layer_bits = 16;
inline constexpr int layers = 128;
/// A term keeps between `least_bits` and `least_bits + layer_bits` bits in its own layer.
inline constexpr int least_bits = 24;
/// In double precision, a term's next 32 bits go `stride` layers down. Carries go `stride` layers up.
inline constexpr int stride = 2;
inline constexpr double stride_factor = 0x1p32;
/// A layer can take this many terms between two carries.
inline constexpr std::int64_t most_terms = 1 << 22;
/// This layer's flag reports a term that is too large for any layer.
inline constexpr int overflow = layers - 1;

/// A layer's unit is 2 to this power.
CURLEW_HOST_DEVICE int exponent_of(int layer) { return layer_bits * (layer - layers / 2); }

/// For the exponents of normal numbers. It is several times faster than `ldexp`.
CURLEW_HOST_DEVICE double power_of_two(int exponent) {
  return __builtin_bit_cast(double, std::int64_t{exponent + 1023} << 52);
}

CURLEW_HOST_DEVICE double unit_of(int layer) { return power_of_two(exponent_of(layer)); }

struct LayerSet {
  std::uint64_t words[2] = {};

  CURLEW_HOST_DEVICE bool has(int layer) const {
    return ((layer < 64 ? words[0] : words[1]) >> layer % 64 & 1) != 0;
  }
  void add(int layer) { words[layer / 64] |= std::uint64_t{1} << layer % 64; }
  LayerSet without(const LayerSet& other) const {
    return {{words[0] & ~other.words[0], words[1] & ~other.words[1]}};
  }
  bool is_empty() const { return (words[0] | words[1]) == 0; }
};

CURLEW_HOST_DEVICE int layer_for(double term) {
  constexpr double least = 1e-280, greatest = 1e280;
  if (!(std::abs(term) < greatest)) return overflow;
  const auto exponent =
      static_cast<int>(__builtin_bit_cast(std::int64_t, std::max(std::abs(term), least)) >> 52) - 1023;
  return (exponent - least_bits - exponent_of(0)) / layer_bits;
}

/// Flags the layers that a term may need when it is computed again, perhaps with different rounding.
CURLEW_HOST_DEVICE void flag_layer(int* flags, double term) {
  constexpr double rounding = 1e-6;
  kernels::raise_flag(flags[layer_for(term * (1 - rounding))]);
  kernels::raise_flag(flags[layer_for(term * (1 + rounding))]);
}

/// The nearest integer to a number below 2^51 in size. A GPU adds several times faster than it converts.
struct Rounded {
  CURLEW_HOST_DEVICE explicit Rounded(double number) {
    constexpr double shift = 0x1.8p52;
    value = (number + shift) - shift;
    integer = __builtin_bit_cast(std::int64_t, number + shift) - __builtin_bit_cast(std::int64_t, shift);
  }

  double value;
  std::int64_t integer;
};

/// Rounds the parts of one term to integers, carrying the remainder so that they add up to the whole.
class Parts {
 public:
  CURLEW_HOST_DEVICE Parts(double whole, bool is_double)
      : layer_(layer_for(whole)), scale_(power_of_two(-exponent_of(layer_))), is_double_(is_double) {}

  CURLEW_HOST_DEVICE int layer() const { return layer_; }

  /// Calls `add(layer, integer)` once, or in double precision twice.
  CURLEW_HOST_DEVICE void split(double part, const auto& add) {
    const double due = part * scale_ + left_over_;
    const Rounded whole(due);
    left_over_ = due - whole.value;
    if (whole.integer != 0) add(layer_, whole.integer);
    if (!is_double_) return;
    add(layer_ - stride, Rounded(left_over_ * stride_factor).integer);
    left_over_ = 0;
  }

 private:
  int layer_;
  double scale_;
  double left_over_ = 0;
  bool is_double_;
};

}  // namespace fixed_point

struct SumsLayer {
  std::int64_t* sums;  ///< null until a term needs it
};

/// An array of reproducible sums, each spread over the layers.
struct SumsView {
  const SumsLayer* layers;
  int lowest, highest;  ///< the range of allocated layers
  bool is_double;

  CURLEW_HOST_DEVICE void add(std::int64_t place, double term) const {
    fixed_point::Parts(term, is_double).split(term, [&](int layer, std::int64_t integer) {
      kernels::atomic_add(layers[layer].sums[place], integer);
    });
  }

  /// The result depends only on the exact sum, not on how it is spread over the layers.
  CURLEW_HOST_DEVICE double operator[](std::int64_t place) const {
    using namespace fixed_point;
    constexpr std::int64_t base = 1 << layer_bits;
    double sum = 0;
    std::int64_t rest = 0;
    for (int layer = lowest; layer <= highest || rest != 0; ++layer) {
      if (layer <= highest && layers[layer].sums != nullptr) rest += layers[layer].sums[place];
      const std::int64_t carry = (rest + base / 2) >> layer_bits;
      if (const std::int64_t digit = rest - carry * base; digit != 0) {
        sum += std::ldexp(static_cast<double>(digit), exponent_of(layer));
      }
      rest = carry;
    }
    return sum;
  }
};

/// Moves one layer's high bits up, to prevent overflow. One item is one sum.
struct Carry {
  std::int64_t *from, *to;

  CURLEW_HOST_DEVICE void operator()(std::int64_t place) const {
    constexpr int bits = fixed_point::stride * fixed_point::layer_bits;
    to[place] += from[place] >> bits;
    from[place] &= (std::int64_t{1} << bits) - 1;
  }
};

}  // namespace curlew::tally
