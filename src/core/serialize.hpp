// How a value lists its fields, for messages between ranks and for checkpoints alike.
//
// A struct takes part through `void serialize(auto& archive, Struct& value)`, which passes its fields to
// `archive(...)` and so serves both to write and to read. Their order is part of the format of checkpoints.
//
// An archive is an encoding: see parallel/archive.hpp and checkpoint/record.hpp. Its `transfer(values,
// count)` accepts the types that it stores whole, and its call operator hands each argument to `traverse`.
#pragma once

#include <array>
#include <complex>
#include <optional>
#include <utility>

#include "core/vec3.hpp"

namespace curlew {

template <class T>
void serialize(auto& archive, Vec3<T>& vector) {
  archive(vector.x, vector.y, vector.z);
}

template <class A, class B>
void serialize(auto& archive, std::pair<A, B>& pair) {
  archive(pair.first, pair.second);
}

template <class T, std::size_t size>
void serialize(auto& archive, std::array<T, size>& items) {
  for (T& item : items) archive(item);
}

void serialize(auto& archive, std::complex<double>& number) {
  std::pair parts(number.real(), number.imag());
  archive(parts);
  number = {parts.first, parts.second};
}

template <class T>
void serialize(auto& archive, std::optional<T>& value) {
  bool is_there = value.has_value();
  archive(is_there);
  if (is_there != value.has_value()) value = is_there ? std::optional(T{}) : std::nullopt;
  if (value) archive(*value);
}

template <class Sequence>
requires requires(Sequence items) { items.resize(0); }
void serialize(auto& archive, Sequence& items) {
  std::size_t size = items.size();
  archive(size);
  items.resize(size);
  if constexpr (requires { archive.transfer(items.data(), size); }) {
    if (size > 0) archive.transfer(items.data(), size);
  } else {
    for (auto& item : items) archive(item);
  }
}

/// Breaks a value down until the archive accepts its parts.
void traverse(auto& archive, auto& value) {
  if constexpr (requires { archive.transfer(&value, 1); }) {
    archive.transfer(&value, 1);
  } else {
    serialize(archive, value);
  }
}

}  // namespace curlew
