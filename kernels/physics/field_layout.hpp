#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "core/arithmetic.hpp"
#include "core/eh.hpp"

namespace curlew::kernels {

/// Kernels work on tiles of eight elements: the SIMD lanes of a CPU, or the rows of a tensor-core product.
inline constexpr int tile_size = 8;

struct TileRange {
  int begin, end;

  CURLEW_HOST_DEVICE int size() const { return end - begin; }
  CURLEW_HOST_DEVICE bool contains(int tile) const { return begin <= tile && tile < end; }
  /// The shortest range that holds both.
  TileRange spanning(TileRange other) const {
    if (size() == 0 || other.size() == 0) return size() == 0 ? other : *this;
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  /// The tiles before `other`, those within it, and those after it.
  std::array<TileRange, 3> cut_at(TileRange other) const {
    const int first = std::clamp(other.begin, begin, end);
    const int last = std::clamp(other.end, first, end);
    return {{{begin, first}, {first, last}, {last, end}}};
  }
  TileRange piece(int index, int count) const {
    return {begin + size() * index / count, begin + size() * (index + 1) / count};
  }
};

/// A batch has several columns, each a whole copy of the unknowns. Every tile is followed by its copies, so
/// the main kernel sees one larger mesh, in which a run of tiles is still a run.
struct Batch {
  int columns = 1;

  /// Where a column's copy of a slot lies in that larger mesh.
  CURLEW_HOST_DEVICE int slot(int plain_slot, int column) const {
    return (plain_slot / tile_size * columns + column) * tile_size + plain_slot % tile_size;
  }
  CURLEW_HOST_DEVICE int plain_tile(int tile) const {
    return columns == 1 ? tile : static_cast<int>(static_cast<unsigned>(tile) / columns);
  }
  CURLEW_HOST_DEVICE int plain_slot(int slot) const {
    return plain_tile(slot / tile_size) * tile_size + slot % tile_size;
  }
  CURLEW_HOST_DEVICE int column_of(int tile) const { return tile - plain_tile(tile) * columns; }
  TileRange tiles(TileRange plain) const { return {plain.begin * columns, plain.end * columns}; }
};

/// The memory layout of a field array. Tiles are contiguous, and each backend chooses the order within one.
struct FieldLayout {
  int nodes;
  int lane_stride, node_stride, axis_stride, e_to_h;
  int tile_stride = 1;  ///< in tiles; one column of a Batch steps over the others

  /// [lane][node][E H][axis]. A node's six values are adjacent, which suits the GPU's neighbour gather.
  CURLEW_HOST_DEVICE static constexpr FieldLayout by_element(int nodes) {
    return {nodes, 6 * nodes, 6, 1, 3};
  }
  /// [node][axis][E H][lane], for the CPU's vectors.
  CURLEW_HOST_DEVICE static constexpr FieldLayout by_lane(int nodes) {
    return {nodes, 1, 6 * tile_size, 2 * tile_size, tile_size};
  }
  /// [node][axis][lane][E H], the order of a warp's accumulators.
  CURLEW_HOST_DEVICE static constexpr FieldLayout by_fragment(int nodes) {
    return {nodes, 2, 6 * tile_size, 2 * tile_size, 1};
  }

  constexpr FieldLayout with_tile_stride(int tiles) const {
    return {nodes, lane_stride, node_stride, axis_stride, e_to_h, tiles};
  }

  CURLEW_HOST_DEVICE constexpr int values_per_tile() const { return tile_size * nodes * field_components; }
  CURLEW_HOST_DEVICE constexpr std::int64_t tile_start(int tile) const {
    return std::int64_t{tile} * (tile_stride * values_per_tile());
  }
  CURLEW_HOST_DEVICE constexpr std::int64_t offset(int element, int node) const {
    return tile_start(element / tile_size) + (element % tile_size * lane_stride + node * node_stride);
  }
};

/// Maps the items of a generic launch to the nodes of a list of elements. The element varies fastest, in
/// groups of eight, so that accesses coalesce in every layout.
struct NodeItems {
  struct Item {
    int entry;  ///< the index in the list; padding items lie beyond its end
    int node;
  };

  int entries, nodes;

  CURLEW_HOST_DEVICE std::int64_t count() const {
    return std::int64_t{padded_to(tile_size, entries)} * nodes;
  }
  CURLEW_HOST_DEVICE std::int64_t number(int entry, int node) const {
    return (std::int64_t{entry / tile_size} * nodes + node) * tile_size + entry % tile_size;
  }
  CURLEW_HOST_DEVICE Item operator[](std::int64_t item) const {
    const auto row = static_cast<unsigned>(item >> 3);
    const unsigned group = row / nodes;
    return {static_cast<int>(group * tile_size + (item & 7)), static_cast<int>(row - group * nodes)};
  }
};
static_assert(tile_size == 1 << 3);

/// Loads a scalar, a CPU's SIMD vector of adjacent lanes, or a GPU's NodePack. The formulas accept each.
template <class Value, class T>
CURLEW_HOST_DEVICE Value load(const T* address) {
  if constexpr (std::is_same_v<Value, T>) {
    return *address;
  } else if constexpr (std::is_class_v<Value>) {
    return Value::load(address);
  } else {
    Value lanes;
    __builtin_memcpy(&lanes, address, sizeof(Value));
    return lanes;
  }
}

/// Broadcasts a scalar to every lane. If scalars and vectors were mixed here, outside the kernel's target
/// instruction set, GCC would fill the lanes one by one at each use.
template <class Value, class T>
CURLEW_HOST_DEVICE Value in_all_lanes(T number) {
  if constexpr (std::is_same_v<Value, T> || std::is_class_v<Value>) {
    return number;
  } else {
    T lanes[sizeof(Value) / sizeof(T)];
    for (T& lane : lanes) lane = number;
    return load<Value>(lanes);
  }
}

template <class Value, class T>
CURLEW_HOST_DEVICE void store(T* address, const Value& value) {
  if constexpr (std::is_same_v<Value, T>) {
    *address = value;
  } else if constexpr (std::is_class_v<Value>) {
    value.store(address);
  } else {
    __builtin_memcpy(address, &value, sizeof(Value));
  }
}

template <class Value>
CURLEW_HOST_DEVICE Value where_positive(const Value& test, const Value& value) {
  return test > 0 ? value : Value{};
}

template <class Value, class T>
CURLEW_HOST_DEVICE Vec3<Value> load_vector(const T* x, int stride) {
  return {load<Value>(x), load<Value>(x + stride), load<Value>(x + stride + stride)};
}

template <class Value, class T>
CURLEW_HOST_DEVICE void store_vector(T* x, int stride, const Vec3<Value>& vector) {
  store(x, vector.x);
  store(x + stride, vector.y);
  store(x + stride + stride, vector.z);
}

/// A non-owning view of a field array. T is const for a read-only view.
template <class T>
struct FieldView {
  using Real = std::remove_const_t<T>;

  T* values;
  FieldLayout layout;

  template <class Value = Real>
  CURLEW_HOST_DEVICE EH<Value> read(int element, int node) const {
    const T* const at = values + layout.offset(element, node);
    return {load_vector<Value>(at, layout.axis_stride),
            load_vector<Value>(at + layout.e_to_h, layout.axis_stride)};
  }

  template <class Value>
  CURLEW_HOST_DEVICE void write(int element, int node, const EH<Value>& q) const {
    T* const at = values + layout.offset(element, node);
    store_vector(at, layout.axis_stride, q.E);
    store_vector(at + layout.e_to_h, layout.axis_stride, q.H);
  }

  CURLEW_HOST_DEVICE FieldView<const T> read_only() const { return {values, layout}; }

  // These two are for the view of a batch's first column.
  CURLEW_HOST_DEVICE FieldView column(int index) const {
    return {values + index * layout.values_per_tile(), layout};
  }
  /// All columns, by their slots in the Batch.
  FieldView whole_batch() const { return {values, layout.with_tile_stride(1)}; }
};

}  // namespace curlew::kernels
