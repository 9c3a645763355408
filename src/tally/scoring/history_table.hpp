// Each history's score in each tally bin ("place"). Their squares give the tally's statistical error.
#pragma once

#include "physics/out_of_line.hpp"
#include "tally/scoring/fixed_point.hpp"

namespace curlew::tally {

/// An open-addressing hash table of fixed-point sums, keyed by history, place and layer. The hash omits the
/// layer, so that all the layers of one sum lie in one probe sequence.
struct HistoryTable {
  struct alignas(16) Slot {
    std::uint64_t key;  ///< 0 if it is free
    std::int64_t sum;
  };

  Slot* slots;
  std::uint32_t size;  ///< the table must never fill up

  CURLEW_HOST_DEVICE void add(std::int32_t history, std::int32_t place, int layer,
                              std::int64_t integer) const {
    const std::uint64_t key =
        (static_cast<std::uint64_t>(history) << place_bits | static_cast<std::uint64_t>(place)) *
            fixed_point::layers +
        layer;
    std::uint32_t slot = first_slot(key);
    for (std::uint64_t held = 0; (held = kernels::atomic_claim(slots[slot].key, key)) != 0 && held != key;) {
      slot = after(slot);
    }
    kernels::atomic_add(slots[slot].sum, integer);
  }

  CURLEW_HOST_DEVICE static std::int64_t place_of(std::uint64_t key) {
    return static_cast<std::int64_t>(key / fixed_point::layers % (std::uint64_t{1} << place_bits));
  }

  /// The sum over all layers if `key` is the sum's highest layer, and otherwise 0.
  CURLEW_HOST_DEVICE double sum_under(std::uint64_t key) const {
    constexpr int depth = 6;  // any lower layer is lost in the rounding
    std::int64_t sums[depth] = {};
    for (std::uint32_t slot = first_slot(key); slots[slot].key != 0; slot = after(slot)) {
      const Slot other = slots[slot];
      if (other.key / fixed_point::layers != key / fixed_point::layers) continue;
      if (other.key > key) return 0;
      CURLEW_UNROLL
      for (int i = 0; i < depth; ++i) sums[i] = other.key + i == key ? other.sum : sums[i];
    }
    double sum = 0;
    CURLEW_UNROLL
    for (int i = depth - 1; i >= 0; --i) {
      sum = sum / (1 << fixed_point::layer_bits) + static_cast<double>(sums[i]);
    }
    return std::ldexp(sum, fixed_point::exponent_of(static_cast<int>(key % fixed_point::layers)));
  }

 private:
  static constexpr int place_bits = 32;

  CURLEW_HOST_DEVICE std::uint32_t first_slot(std::uint64_t key) const {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    std::uint64_t hash = key / fixed_point::layers * golden;
    hash = (hash ^ hash >> 32) * golden;
    return static_cast<std::uint32_t>((hash >> 32) * size >> 32);
  }
  CURLEW_HOST_DEVICE std::uint32_t after(std::uint32_t slot) const { return slot + 1 == size ? 0 : slot + 1; }
};

/// Adds the square of each history's sum in each place. One item is one slot.
struct SquareHistories {
  HistoryTable table;
  SumsView squares;
  int* flags;  ///< if not null, it only flags the layers that it will need

  CURLEW_HOST_DEVICE void operator()(std::int64_t slot) const {
    const std::uint64_t key = table.slots[slot].key;
    const double sum = key != 0 ? table.sum_under(key) : 0;
    if (sum == 0) return;
    flags != nullptr ? fixed_point::flag_layer(flags, sum * sum)
                     : squares.add(HistoryTable::place_of(key), sum * sum);
  }
};

/// Adds the sums and squares of one history that has its own dense array. One item is one place.
struct SquareOneHistory {
  SumsView history, sums, squares;
  int *sum_flags, *square_flags;  ///< if not null, it only flags the layers that it will need
  bool has_squares;

  CURLEW_HOST_DEVICE void operator()(std::int64_t place) const {
    const double sum = history[place];
    if (sum == 0) return;
    sum_flags != nullptr ? fixed_point::flag_layer(sum_flags, sum) : sums.add(place, sum);
    if (!has_squares) return;
    square_flags != nullptr ? fixed_point::flag_layer(square_flags, sum * sum)
                            : squares.add(place, sum * sum);
  }
};

}  // namespace curlew::tally
