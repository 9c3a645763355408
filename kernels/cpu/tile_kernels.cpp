#include "cpu/tile_kernels.hpp"

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "cpu/prefetch_queue.hpp"
#include "physics/curl.hpp"
#include "physics/upwind_flux.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace curlew::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// In FieldLayout::by_lane a node is one row of a matrix, with a run of E and H lanes for each axis.
constexpr std::ptrdiff_t axis_run = FieldLayout::by_lane(1).axis_stride;
constexpr std::ptrdiff_t node_run = FieldLayout::by_lane(1).node_stride;

/// Adds one column's share of the reference curl to a row.
template <class Tag, class T, class V>
HWY_INLINE void add_curl(Tag tag, const T* derivative, V r, V s, V t, V& sum_r, V& sum_s, V& sum_t) {
  const V along_r = hn::Set(tag, derivative[0]);
  sum_t = hn::MulAdd(along_r, s, sum_t);
  sum_s = hn::NegMulAdd(along_r, t, sum_s);
  const V along_s = hn::Set(tag, derivative[row_block]);
  sum_r = hn::MulAdd(along_s, t, sum_r);
  sum_t = hn::NegMulAdd(along_s, r, sum_t);
  const V along_t = hn::Set(tag, derivative[row_block + row_block]);
  sum_s = hn::MulAdd(along_t, r, sum_s);
  sum_r = hn::NegMulAdd(along_t, s, sum_r);
}

template <class Tag, class T, class V>
HWY_INLINE void add_plain(Tag tag, const T* entry, V x, V y, V z, V& sum_x, V& sum_y, V& sum_z) {
  const V weight = hn::Set(tag, *entry);
  sum_x = hn::MulAdd(weight, x, sum_x);
  sum_y = hn::MulAdd(weight, y, sum_y);
  sum_z = hn::MulAdd(weight, z, sum_z);
}

enum class Product { curl, plain };

template <Product product, class Tag, class T, class V>
HWY_INLINE void add_column(Tag tag, const T* entry, V x, V y, V z, V& sum_x, V& sum_y, V& sum_z) {
  if constexpr (product == Product::curl) {
    add_curl(tag, entry, x, y, z, sum_x, sum_y, sum_z);
  } else {
    add_plain(tag, entry, x, y, z, sum_x, sum_y, sum_z);
  }
}

template <class Tag, class T, class V>
HWY_INLINE void store_row(Tag tag, T* row, bool adds, V x, V y, V z) {
  hn::Store(adds ? hn::Add(x, hn::Load(tag, row)) : x, tag, row);
  hn::Store(adds ? hn::Add(y, hn::Load(tag, row + axis_run)) : y, tag, row + axis_run);
  hn::Store(adds ? hn::Add(z, hn::Load(tag, row + 2 * axis_run)) : z, tag, row + 2 * axis_run);
}

/// products = matrix × operands, or +=. The twelve sums are named one by one because vectors of run-time
/// length cannot form an array.
template <Product product, class T>
HWY_NOINLINE PrefetchQueue::Cursor multiply(const T* matrix, int rows, int columns, const T* operands,
                                            T* products, bool adds = false,
                                            PrefetchQueue::Cursor ahead = {}) {
  static_assert(row_block == 4);
  constexpr std::ptrdiff_t entries = (product == Product::curl ? 3 : 1) * std::ptrdiff_t{row_block};
  const hn::CappedTag<T, axis_run> tag;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(tag));
  for (int row = 0; row < rows; row += row_block, matrix += columns * entries) {
    for (std::ptrdiff_t lane = 0; lane < axis_run; lane += lanes) {
      auto x0 = hn::Zero(tag), y0 = x0, z0 = x0, x1 = x0, y1 = x0, z1 = x0;
      auto x2 = x0, y2 = x0, z2 = x0, x3 = x0, y3 = x0, z3 = x0;
      const T* entry = matrix;
      const T* operand = operands + lane;
      for (int column = 0; column < columns; ++column, entry += entries, operand += node_run) {
        ahead.advance();
        const auto x = hn::Load(tag, operand);
        const auto y = hn::Load(tag, operand + axis_run);
        const auto z = hn::Load(tag, operand + 2 * axis_run);
        add_column<product>(tag, entry, x, y, z, x0, y0, z0);
        add_column<product>(tag, entry + 1, x, y, z, x1, y1, z1);
        add_column<product>(tag, entry + 2, x, y, z, x2, y2, z2);
        add_column<product>(tag, entry + 3, x, y, z, x3, y3, z3);
      }
      T* const out = products + row * node_run + lane;
      store_row(tag, out, adds, x0, y0, z0);
      store_row(tag, out + node_run, adds, x1, y1, z1);
      store_row(tag, out + 2 * node_run, adds, x2, y2, z2);
      store_row(tag, out + 3 * node_run, adds, x3, y3, z3);
    }
  }
  return ahead;
}

template <class T>
HWY_INLINE EH<typename LaneVector<T>::Type> read(const T* tile, int lane, int node) {
  return FieldView<const T>{tile + lane, FieldLayout::by_lane(0)}.template read<typename LaneVector<T>::Type>(
      0, node);
}

template <class T>
HWY_INLINE void write(T* tile, int lane, int node, const EH<typename LaneVector<T>::Type>& q) {
  FieldView<T>{tile + lane, FieldLayout::by_lane(0)}.write(0, node, q);
}

/// The operator on one tile. Between the products, the shared formulas run on vectors of elements.
template <class T>
class Tile {
 public:
  Tile(const TileJob<T>& job, int tile)
      : job_(job),
        op_(job.op),
        first_(tile * tile_size),
        nodes_(op_.nodes_per_element),
        stride_(std::ptrdiff_t{nodes_} * field_components),
        start_(first_ * stride_) {}

  /// Brings the tile's fields into lanes.
  void load_fields() const { to_lanes(job_.input.fields, job_.fields); }

  /// Has the products fetch what the update will read and write, and what the next tile will read from afar.
  void look_ahead(const LowStorageUpdate<T>& update, int end_tile, PrefetchQueue& queue) {
    const std::ptrdiff_t element_bytes = stride_ * sizeof(T);
    queue.add(update.next_fields + start_, tile_size * element_bytes);
    if (update.reads_residual || update.writes_residual) {
      queue.add(update.residual + start_, tile_size * element_bytes);
    }
    const int next = first_ + tile_size;
    if (next < end_tile * tile_size) {
      queue.add(job_.input.fields + next * stride_, tile_size * element_bytes);
      // Which neighbours are far is as good as random, so they are listed without a branch.
      const auto oldest_cached = static_cast<int>(next - 200'000 / element_bytes);
      std::array<int, std::size_t{faces_per_element} * tile_size> far;
      int count = 0;
      for (int i = 0; i < std::ssize(far); ++i) {
        const FaceLink link = op_.link(next + i % tile_size, i / tile_size);
        far[count] = link.is_in_halo() ? next : link.element();
        count += static_cast<int>(static_cast<unsigned>(far[count] - oldest_cached) >=
                                  static_cast<unsigned>(next + tile_size - oldest_cached));
      }
      for (int i = 0; i < count; ++i) queue.add(job_.input.fields + far[i] * stride_, element_bytes);
      queue.add(op_.numbers + ElementRows::number(next, 0), sizeof(T) * ElementRows::count * tile_size);
    }
    ahead_ = queue.cursor();
  }

  /// Must come before the flux, since it changes the products to Cartesian components.
  void take_curl() {
    for (int lane = 0; lane < tile_size; lane += width) {
      const auto edges = op_.template edges<Lanes>(first_ + lane);
      for (int node = 0; node < nodes_; ++node) {
        write(job_.operands, lane, node, curl_sources(edges, read(job_.fields, lane, node)));
      }
    }
    ahead_ = multiply<Product::curl>(job_.derivatives, nodes_, nodes_, job_.operands, job_.products, false,
                                     ahead_);
    for (int lane = 0; lane < tile_size; lane += width) {
      const CurlToCartesian<Lanes> to_cartesian(op_.template edges<Lanes>(first_ + lane));
      for (int node = 0; node < nodes_; ++node) {
        write(job_.products, lane, node, to_cartesian(read(job_.products, lane, node)));
      }
    }
  }

  void add_flux(bool follows_curl) {
    const int face_nodes = op_.nodes_per_face;
    for (int face = 0; face < faces_per_element; ++face) {
      for (int lane = 0; lane < tile_size; lane += width) {
        const int element = first_ + lane;
        const UpwindFlux<Lanes> flux(op_.template edges<Lanes>(element), face,
                                     op_.template medium<Lanes>(element),
                                     op_.template outside_share<Lanes>(element, face));
        const Outside outside = look_beyond(element, face);
        for (int i = 0; i < face_nodes; ++i) {
          const int column = face * face_nodes + i;
          write(job_.operands, lane, column,
                flux(read(job_.fields, lane, op_.face_nodes[column]), outside[i]));
        }
      }
    }
    multiply<Product::plain>(job_.lift, nodes_, faces_per_element * face_nodes, job_.operands, job_.products,
                             follows_curl, ahead_);
  }

  /// Takes the products of a general tile through its weights.
  void weigh() const {
    const int points = op_.weights.points;

    multiply<Product::plain>(job_.to_quadrature, points, nodes_, job_.products, job_.operands);
    for (int point = 0; point < points; ++point) {
      for (int lane = 0; lane < tile_size; lane += width) {
        const auto weights = op_.weights.template at<Lanes>(first_ + lane, point);
        write(job_.operands, lane, point, weights(read(job_.operands, lane, point)));
      }
    }

    multiply<Product::plain>(job_.from_quadrature, nodes_, points, job_.operands, job_.products);
  }

  void weigh_in_place(T* rates) const {
    to_lanes(rates, job_.products);
    weigh();
    for (int lane = 0; lane < tile_size; lane += width) {
      for (int node = 0; node < nodes_; ++node) scatter(rates, lane, node, read(job_.products, lane, node));
    }
  }

  void store_rates(T* rates, bool add) const {
    for (int lane = 0; lane < tile_size; lane += width) {
      const auto medium = op_.template medium<Lanes>(first_ + lane);
      for (int node = 0; node < nodes_; ++node) {
        const EH<Lanes> rate = rate_in(medium, read(job_.products, lane, node));
        scatter(rates, lane, node, add ? gather(rates, lane, node) + rate : rate);
      }
    }
  }

  void apply(const LowStorageUpdate<T> update) const {
    for (int lane = 0; lane < tile_size; lane += width) {
      const auto medium = op_.template medium<Lanes>(first_ + lane);
      Lanes taint{};
      for (int node = 0; node < nodes_; ++node) {
        const EH<Lanes> stored = update.reads_residual ? gather(update.residual, lane, node) : EH<Lanes>{};
        const auto increment =
            update.template increment<Lanes>(stored, rate_in(medium, read(job_.products, lane, node)));
        const EH<Lanes> before =
            update.adds_to_next ? gather(update.next_fields, lane, node) : read(job_.fields, lane, node);
        const auto q = update.template advanced<Lanes>(before, increment);
        scatter(update.next_fields, lane, node, q);
        if (update.writes_residual) {
          scatter(update.residual, lane, node, update.template to_store<Lanes>(increment));
        }
        taint += add_taint(Lanes{}, q);
      }
      for (int i = 0; i < width; ++i) {
        if (taint[i] != 0) update.fault.report(first_ + lane + i);
      }
    }
  }

 private:
  static constexpr int width = LaneVector<T>::width;
  using Lanes = typename LaneVector<T>::Type;

  /// The fields beyond one face of each lane's element. Neighbours, halo slots and walls are all read alike.
  struct Outside {
    typename LaneVector<T>::template Addresses<const T> values;
    std::array<const std::uint8_t*, width> nodes;

    HWY_INLINE EH<Lanes> operator[](int i) const {
      typename LaneVector<T>::template Addresses<const T> at;
#pragma GCC unroll 8
      for (int lane = 0; lane < width; ++lane) {
        at[lane] = values[lane] + std::ptrdiff_t{field_components} * nodes[lane][i];
      }
      return LaneVector<T>::gather(at);
    }
  };

  HWY_INLINE Outside look_beyond(int first_element, int face) const {
    const std::ptrdiff_t face_nodes = op_.nodes_per_face;
    Outside outside;
    for (int lane = 0; lane < width; ++lane) {
      const FaceLink link = op_.link(first_element + lane, face);
      const bool is_in_halo = link.is_in_halo();
      outside.values[lane] = is_in_halo ? job_.input.halo + link.halo_slot() * face_nodes * field_components
                                        : job_.input.fields + link.element() * stride_;
      outside.nodes[lane] = op_.face_nodes + (is_in_halo ? faces_per_element : link.face()) * face_nodes;
    }
    return outside;
  }

  // These take a whole array of fields.
  HWY_INLINE EH<Lanes> gather(const T* array, int lane, int node) const {
    return LaneVector<T>::gather(
        LaneVector<T>::evenly(array + start_ + lane * stride_ + field_components * node, stride_));
  }

  HWY_INLINE void scatter(T* array, int lane, int node, const EH<Lanes>& q) const {
    LaneVector<T>::scatter(
        LaneVector<T>::evenly(array + start_ + lane * stride_ + field_components * node, stride_), q);
  }

  HWY_INLINE void to_lanes(const T* array, T* tile) const {
    for (int lane = 0; lane < tile_size; lane += width) {
      for (int node = 0; node < nodes_; ++node) write(tile, lane, node, gather(array, lane, node));
    }
  }

  TileJob<T> job_;
  OperatorView<T> op_;
  int first_;
  int nodes_;
  std::ptrdiff_t stride_;  // from one element to the next
  std::int64_t start_;
  PrefetchQueue::Cursor ahead_{};
};

template <class T>
void whole_stage(const TileJob<T>& job, int index, const LowStorageUpdate<T>& update) {
  Tile<T> tile(job, index);
  PrefetchQueue queue;
  tile.look_ahead(update, job.end_tile, queue);
  tile.load_fields();
  tile.take_curl();
  tile.add_flux(true);
  if (job.op.weights.tiles.contains(index)) tile.weigh();
  tile.apply(update);
}

template <class T>
void set_volume_rates(const TileJob<T>& job, int index, T* rates) {
  Tile<T> tile(job, index);
  tile.load_fields();
  tile.take_curl();
  tile.store_rates(rates, false);
}

template <class T>
void add_surface_rates(const TileJob<T>& job, int index, T* rates) {
  Tile<T> tile(job, index);
  tile.load_fields();
  tile.add_flux(false);
  tile.store_rates(rates, true);
}

template <class T>
void weigh_rates(const TileJob<T>& job, int index, T* rates) {
  Tile<T>(job, index).weigh_in_place(rates);
}

template <LayerPart part, class T>
HWY_FLATTEN void advance_layer(const MatchedLayer<T> layer, int first, T* at_points) {
  for (int point = 0; point < layer.state_table.points; ++point) {
    for (int lane = 0; lane < tile_size; lane += LaneVector<T>::width) {
      write(at_points, lane, point,
            layer.template advance<part>(first + lane, point, read(at_points, lane, point)));
    }
  }
}

template <class T>
void add_layer_rates(const LayerJob<T>& job, int tile) {
  const MatchedLayer<T>& layer = job.layer;
  const int nodes = layer.fields.layout.nodes;
  const int points = layer.state_table.points;
  const int first = tile * tile_size;
  const int lanes = std::min(tile_size, layer.entries - first);
  using Vector = LaneVector<T>;

  // Idle lanes read the first element, and add to scratch.
  const auto addresses = [&]<class Number>(const FieldView<Number>& array, int lane, Number* if_idle) {
    typename Vector::template Addresses<Number> at;
    for (int i = 0; i < Vector::width; ++i) {
      at[i] = lane + i < lanes ? array.values + array.layout.offset(layer.elements[first + lane + i], 0)
                               : if_idle;
    }
    return at;
  };
  for (int lane = 0; lane < tile_size; lane += Vector::width) {
    auto at = addresses(layer.fields, lane, layer.fields.values);
    for (int node = 0; node < nodes; ++node) {
      write(job.at_nodes, lane, node, Vector::gather(at));
      for (auto& address : at) address += field_components;
    }
  }
  multiply<Product::plain>(job.to_quadrature, points, nodes, job.at_nodes, job.at_points);
  switch (layer.part) {
    case LayerPart::side: advance_layer<LayerPart::side>(layer, first, job.at_points); break;
    case LayerPart::edge: advance_layer<LayerPart::edge>(layer, first, job.at_points); break;
    case LayerPart::corner: advance_layer<LayerPart::corner>(layer, first, job.at_points); break;
  }

  multiply<Product::plain>(job.from_quadrature, nodes, points, job.at_points, job.at_nodes);
  for (const auto& [array, scale] : {layer.rates.first, layer.rates.second}) {
    for (int lane = 0; lane < lanes && array.values != nullptr; lane += Vector::width) {
      auto at = addresses(array, lane, job.at_points);
      for (int node = 0; node < nodes; ++node) {
        Vector::scatter(at, Vector::gather(std::bit_cast<typename Vector::template Addresses<const T>>(at)) +
                                (scale - typename Vector::Type{}) * read(job.at_nodes, lane, node));
        for (auto& address : at) address += field_components;
      }
    }
  }
}

template <class T>
constexpr TileKernels<T> tile_kernels{whole_stage<T>, set_volume_rates<T>, add_surface_rates<T>,
                                      weigh_rates<T>, add_layer_rates<T>};

double multiply_and_add(int rounds) {
  const hn::CappedTag<float, axis_run> tag;
  // Twelve sums, which must all differ, hide the latency of each.
  const auto start = [&](int i) { return hn::Set(tag, static_cast<float>(i)); };
  auto x0 = start(0), y0 = start(1), z0 = start(2), x1 = start(3), y1 = start(4), z1 = start(5);
  auto x2 = start(6), y2 = start(7), z2 = start(8), x3 = start(9), y3 = start(10), z3 = start(11);
  const float weight = 1 / static_cast<float>(rounds);
  const auto one = start(rounds);
  for (int round = 0; round < rounds; ++round) {
    add_plain(tag, &weight, one, one, one, x0, y0, z0);
    add_plain(tag, &weight, one, one, one, x1, y1, z1);
    add_plain(tag, &weight, one, one, one, x2, y2, z2);
    add_plain(tag, &weight, one, one, one, x3, y3, z3);
  }
  alignas(64) static thread_local std::array<float, 3 * axis_run> kept{};
  store_row(tag, kept.data(), true, x0, y0, z0);
  store_row(tag, kept.data(), true, x1, y1, z1);
  store_row(tag, kept.data(), true, x2, y2, z2);
  store_row(tag, kept.data(), true, x3, y3, z3);
  return 2.0 * 12 * static_cast<double>(hn::Lanes(tag)) * rounds;
}

InstructionSet instruction_set() {
  return {hwy::TargetName(HWY_TARGET), tile_kernels<float>, tile_kernels<double>, multiply_and_add};
}

}  // namespace curlew::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace curlew::cpu {

HWY_EXPORT(instruction_set);

InstructionSet best_instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace curlew::cpu
#endif
