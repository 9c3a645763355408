#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/vec3.hpp"

namespace curlew {

// Values as the integers and the real numbers that they consist of, whatever their layout in memory.
// A struct takes part through `void list_state(auto& list, Struct& value)`, which passes its fields to
// `list(...)`. Their order is part of the format of checkpoints.

template <class T>
void list_state(auto& list, Vec3<T>& vector) {
  list(vector.x, vector.y, vector.z);
}

template <class A, class B>
void list_state(auto& list, std::pair<A, B>& pair) {
  list(pair.first, pair.second);
}

template <class T, std::size_t size>
void list_state(auto& list, std::array<T, size>& items) {
  for (T& item : items) list(item);
}

void list_state(auto& list, std::complex<double>& number) {
  std::pair parts(number.real(), number.imag());
  list(parts);
  number = {parts.first, parts.second};
}

template <class T>
void list_state(auto& list, std::optional<T>& value) {
  bool is_there = value.has_value();
  list(is_there);
  if (is_there != value.has_value()) value = is_there ? std::optional(T{}) : std::nullopt;
  if (value) list(*value);
}

template <class Sequence>
requires requires(Sequence items) { items.resize(0); }
void list_state(auto& list, Sequence& items) {
  std::size_t size = items.size();
  list(size);
  items.resize(size);
  for (auto& item : items) list(item);
}

struct Record {
  std::vector<std::int64_t> integers;
  std::vector<double> reals;

  /// Appends them.
  void operator()(auto&... values) { (add(values), ...); }

 private:
  template <class T>
  void add(T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      reals.push_back(value);
    } else if constexpr (std::is_scalar_v<T>) {
      integers.push_back(static_cast<std::int64_t>(value));
    } else {
      list_state(*this, value);
    }
  }
};

/// What is left of a Record.
struct RecordReader {
  std::span<const std::int64_t> integers;
  std::span<const double> reals;

  /// Sets them.
  void operator()(auto&... values) { (take(values), ...); }

 private:
  static auto next(auto& numbers) {
    if (numbers.empty()) {
      throw Error(
          "the checkpoint lacks a part of this run's state. Delete it, to go on from the one before.");
    }
    return std::exchange(numbers, numbers.subspan(1)).front();
  }

  template <class T>
  void take(T& value) {
    if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>(next(reals));
    } else if constexpr (std::is_scalar_v<T>) {
      value = static_cast<T>(next(integers));
    } else {
      list_state(*this, value);
    }
  }
};

}  // namespace curlew
