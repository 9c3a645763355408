// The encoding of checkpoints. A value is stored as the integers and the real numbers that it consists of,
// whatever its layout in memory. See core/serialize.hpp.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "core/error.hpp"
#include "core/serialize.hpp"

namespace curlew::checkpoint {

struct Record {
  std::vector<std::int64_t> integers;
  std::vector<double> reals;

  void operator()(auto&... values) { (traverse(*this, values), ...); }

  template <class T>
  requires std::is_scalar_v<T>
  void transfer(const T* values, std::size_t count) {
    for (const T value : std::span(values, count)) {
      if constexpr (std::is_floating_point_v<T>) {
        reals.push_back(value);
      } else {
        integers.push_back(static_cast<std::int64_t>(value));
      }
    }
  }
};

/// The part of a Record that is still to be read.
struct RecordReader {
  std::span<const std::int64_t> integers;
  std::span<const double> reals;

  void operator()(auto&... values) { (traverse(*this, values), ...); }

  template <class T>
  requires std::is_scalar_v<T>
  void transfer(T* values, std::size_t count) {
    if constexpr (std::is_floating_point_v<T>) {
      take(reals, values, count);
    } else {
      take(integers, values, count);
    }
  }

 private:
  template <class T>
  static void take(auto& numbers, T* values, std::size_t count) {
    if (numbers.size() < count) {
      throw Error(
          "the checkpoint lacks a part of this run's state. Delete it, to go on from the one before.");
    }
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(numbers[i]);
    numbers = numbers.subspan(count);
  }
};

}  // namespace curlew::checkpoint
