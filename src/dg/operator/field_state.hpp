#pragma once

#include <span>
#include <vector>

#include "device/buffer.hpp"
#include "physics/field_layout.hpp"

namespace curlew::checkpoint {
class State;
}

namespace curlew::dg {

template <class T>
class Operator;

/// One vector q of an operator's unknowns on one rank: the fields, and the auxiliary variables of its terms.
template <class T>
class FieldState {
 public:
  /// It starts at zero. The operator must outlive it.
  explicit FieldState(const Operator<T>& op);

  /// Adds zeros for the terms that the operator has gained.
  void grow();
  void clear();
  void serialize(const checkpoint::State& state);

  /// Elements are in the slots of the Tiling. A step may move the arrays.
  kernels::FieldView<T> fields() const { return {fields_.data(), layout_}; }
  /// One array for each of the level's terms.
  std::span<const device::Buffer<T>> auxiliary(int level) const { return auxiliary_[level]; }

  void swap_fields(FieldState& other) { std::swap(fields_, other.fields_); }
  void swap_auxiliary(FieldState& other, int level) { auxiliary_[level].swap(other.auxiliary_[level]); }

 private:
  const Operator<T>* op_;
  kernels::FieldLayout layout_;
  device::Buffer<T> fields_;
  std::vector<std::vector<device::Buffer<T>>> auxiliary_;
};

}  // namespace curlew::dg
