#pragma once

#include <span>
#include <vector>

#include "dg/operator/auxiliary_arrays.hpp"
#include "physics/field_layout.hpp"

namespace curlew::checkpoint {
class State;
}

namespace curlew::dg {

template <class T>
class Operator;

/// One vector q of an operator's unknowns on one rank: the fields, and the auxiliary variables of its terms,
/// for each column of the batch.
template <class T>
class FieldState {
 public:
  /// It starts at zero. The operator must outlive it.
  explicit FieldState(const Operator<T>& op);

  /// Adds zeros for the terms that the operator has gained.
  void grow();
  void clear();
  /// A checkpoint has each column apart, so that it can resume in any batch.
  void serialize(const checkpoint::State& state, int column);

  /// Elements are in the slots of the Tiling. A step may move the arrays.
  kernels::FieldView<T> fields(int column) const {
    return kernels::FieldView<T>{fields_.data(), layout_}.column(column);
  }
  const AuxiliaryArrays<T>& auxiliary(int level) const { return auxiliary_[level]; }
  /// One column of one term's array.
  std::span<T> auxiliary(int level, int term, int column) const {
    const device::Buffer<T>& all = auxiliary_[level].arrays[term];
    const std::size_t size = all.size() / layout_.tile_stride;
    return {all.data() + column * size, size};
  }

  // Each queues a copy of some tiles of one column. On the host, they follow one another without gaps.
  void download(int column, kernels::TileRange tiles, T* to) const;
  void upload(int column, kernels::TileRange tiles, const T* from) const;

  void swap_fields(FieldState& other) { std::swap(fields_, other.fields_); }
  void swap_auxiliary(FieldState& other, int level) { std::swap(auxiliary_[level], other.auxiliary_[level]); }

 private:
  void serialize_fields(const checkpoint::State& state, int column);

  const Operator<T>* op_;
  kernels::FieldLayout layout_;
  device::Buffer<T> fields_;
  std::vector<AuxiliaryArrays<T>> auxiliary_;
};

}  // namespace curlew::dg
