#include "dg/operator/field_state.hpp"

#include <map>

#include "checkpoint/state.hpp"
#include "dg/operator/operator.hpp"
#include "parallel/gather.hpp"

namespace curlew::dg {
namespace {

/// Visits each contiguous run of a column's tiles, with its offset in a gapless copy and its size in bytes.
template <class T>
void for_each_run(const kernels::FieldView<T>& fields, kernels::TileRange tiles, const auto& visit) {
  const int length = fields.layout.tile_stride == 1 ? tiles.size() : 1;
  const std::int64_t per_tile = fields.layout.values_per_tile();
  for (int tile = tiles.begin; tile < tiles.end; tile += length) {
    visit(fields.values + fields.layout.tile_start(tile), (tile - tiles.begin) * per_tile,
          length * per_tile * sizeof(T));
  }
}

}  // namespace

template <class T>
FieldState<T>::FieldState(const Operator<T>& op)
    : op_(&op),
      layout_(op.layout()),
      fields_(device::Buffer<T>::zeros(op.space().device, layout_.tile_start(op.tile_count()))),
      auxiliary_(op.level_count()) {
  grow();
}

template <class T>
void FieldState<T>::grow() {
  for (int level = 0; level < op_->level_count(); ++level) {
    const TermList<T>& terms = op_->terms(level);
    std::vector<device::Buffer<T>>& arrays = auxiliary_[level].arrays;
    if (std::ssize(arrays) == terms.size()) continue;
    for (auto i = static_cast<int>(arrays.size()); i < terms.size(); ++i) {
      arrays.push_back(
          device::Buffer<T>::zeros(op_->space().device, terms[i].state_size() * op_->space().scheme.columns));
    }
    std::vector<kernels::StateAddress<T>> addresses(arrays.size());
    std::ranges::transform(arrays, addresses.begin(), [](const device::Buffer<T>& array) {
      return kernels::StateAddress<T>{array.data()};
    });
    auxiliary_[level].addresses = {op_->space().device, addresses};
  }
}

template <class T>
void FieldState<T>::clear() {
  device::Stream& stream = op_->space().device.stream();
  stream.fill(fields_.data(), 0, fields_.bytes());
  for (const AuxiliaryArrays<T>& level : auxiliary_) {
    for (const device::Buffer<T>& array : level.arrays) stream.fill(array.data(), 0, array.bytes());
  }
}

template <class T>
void FieldState<T>::download(int column, kernels::TileRange tiles, T* to) const {
  for_each_run(fields(column), tiles, [&](const T* own, std::int64_t offset, std::size_t bytes) {
    op_->space().device.stream().copy(to + offset, own, bytes);
  });
}

template <class T>
void FieldState<T>::upload(int column, kernels::TileRange tiles, const T* from) const {
  for_each_run(fields(column), tiles, [&](T* own, std::int64_t offset, std::size_t bytes) {
    op_->space().device.stream().copy(own, from + offset, bytes);
  });
}

template <class T>
void FieldState<T>::serialize_fields(const checkpoint::State& state, int column) {
  const Discretisation& space = op_->space();
  const kernels::FieldLayout gapless = layout_.with_tile_stride(1);
  const auto start_of = [&](int element) { return gapless.offset(space.tiling.slot(element), 0); };
  const checkpoint::RowLayout rows = checkpoint::RowLayout::of(
      checkpoint::all_elements_of(space.part), start_of,
      {{layout_.nodes, layout_.node_stride}, {2, layout_.e_to_h}, {3, layout_.axis_stride}});
  if (space.scheme.columns == 1) return state.rows<T>("fields", {{{fields_.data(), fields_.size()}, rows}});

  const kernels::TileRange tiles{0, op_->tile_count()};
  std::vector<T> values(gapless.tile_start(tiles.end));
  if (!state.is_restoring()) download(column, tiles, values.data());
  space.device.stream().synchronize();
  state.rows<T>("fields", {{values, rows}});
  if (state.is_restoring()) upload(column, tiles, values.data());
  space.device.stream().synchronize();
}

template <class T>
void FieldState<T>::serialize(const checkpoint::State& state, int column) {
  serialize_fields(state, column);
  std::map<std::string, std::vector<checkpoint::State::Array<T>>> tables;
  std::vector<std::string> names;
  for (int level = 0; level < op_->level_count(); ++level) {
    for (int i = 0; i < op_->terms(level).size(); ++i) {
      const std::span<T> values = auxiliary(level, i, column);
      if (values.empty()) continue;
      StateTable table = op_->terms(level)[i].state_table();
      if (table.name.empty()) throw std::logic_error("a term has state that no checkpoint would hold");
      tables[table.name].push_back({values, std::move(table.layout)});
      names.push_back(table.name);
    }
  }
  // Every rank takes part in every table, even with no rows of its own.
  for (const std::string& name : gathered(op_->space().ranks, names)) tables.try_emplace(name);
  for (const auto& [name, arrays] : tables) state.rows(name, arrays);
}

template class FieldState<float>;
template class FieldState<double>;

}  // namespace curlew::dg
