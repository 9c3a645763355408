#include "cpu/tile_kernels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/arithmetic.hpp"
#include "cpu/look_ahead.hpp"
#include "physics/curl.hpp"
#include "physics/flux_along_face.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/tile_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "cpu/lanes-inl.hpp"
#include "cpu/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace curlew::kernels::cpu::HWY_NAMESPACE {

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

  /// Where the tile's values start in an array of fields.
  std::int64_t start() const { return start_; }

  /// Queues prefetches for what the next tile reads and writes. The fields are fetched a few tiles further
  /// ahead, which also brings in the nearest neighbours.
  void look_ahead(const LowStorageUpdate<T>& update) {
    constexpr int lead = 3 * tile_size;
    constexpr std::size_t cached_bytes = 200'000;
    const int next = first_ + tile_size, last = (job_.end_tile - 1) * tile_size;
    if (next > last) return;
    const int newest = std::min(next + lead, last);
    const std::size_t element_bytes = stride_ * sizeof(T);

    const T* const fields = job_.input.fields + newest * stride_;
    const bool has_residual = update.reads_residual || update.writes_residual;
    ahead_.set_runs({fields, streams(update) ? fields : update.next_fields + next * stride_,
                     has_residual ? update.residual + next * stride_ : fields},
                    tile_size * element_bytes);
    ahead_.add(op_.number(next, 0), sizeof(T) * ElementRows::count * tile_size);
    for (const int face : {0, 2}) __builtin_prefetch(op_.links + ElementRows::link(newest, face));

    // A branch on whether a neighbour is out of cache would be unpredictable, so this builds a mask.
    const int oldest = next - static_cast<int>(cached_bytes / element_bytes);
    const FaceLink* const links = op_.links + ElementRows::link(next, 0);
    const auto cached = static_cast<unsigned>(newest + tile_size - oldest);
    std::uint32_t far = 0;
    static_assert(faces_per_element * tile_size <= 32);
#pragma omp simd reduction(| : far)
    for (int i = 0; i < faces_per_element * tile_size; ++i) {
      const int element = links[i].is_in_halo() ? next : links[i].element();
      const auto place = static_cast<unsigned>(element - oldest);  // wraps around below `oldest`
      far |= static_cast<std::uint32_t>(place >= cached) << i;
    }
    for (; far != 0; far &= far - 1) {
      ahead_.add(job_.input.fields + links[std::countr_zero(far)].element() * stride_, element_bytes);
    }
  }

  /// Transposes the tile's fields to one element per lane.
  void load_fields() const { to_lanes(job_.input.fields + start_); }

  /// The curl is a polynomial of one order lower, so it is evaluated at that order's nodes.
  void take_curl() {
    T* const sources = job_.operands;
    for (int lane = 0; lane < tile_size; lane += width) {
      const auto edges = op_.template edges<Lanes>(first_ + lane);
      for (int node = 0; node < nodes_; ++node) {
        write(sources, lane, node, curl_sources(edges, read(job_.at_nodes, lane, node)));
      }
    }
    multiply<Product::curl>(job_.derivatives, job_.lower_nodes, nodes_, sources, job_.curl, &ahead_);
    curl_.columns = job_.lower_nodes;
  }

  /// Must come after `take_curl`, which needs the operands' scratch for itself.
  void take_fluxes() {
    const int face_nodes = op_.nodes_per_face;
    const T* const fields = job_.at_nodes;
    for (int lane = 0; lane < tile_size; lane += width) {
      const int element = first_ + lane;
      const auto edges = op_.template edges<Lanes>(element);
      const auto medium = op_.template medium<Lanes>(element);
      // All four faces are set up together, so that their square roots overlap in the pipeline.
      std::array<FluxAlongFace<Lanes>, faces_per_element> fluxes;
      std::array<Addresses, faces_per_element * element::nodes_per_face(element::highest_order)> outside;
#pragma GCC unroll 4
      for (int face = 0; face < faces_per_element; ++face) {
        fluxes[face] = {edges, face, medium, op_.template outside_share<Lanes>(element, face)};
        look_beyond(element, face, &outside[face * face_nodes]);
      }
      const std::uint8_t* const inside = op_.face_nodes;
      T* at = job_.operands + lane;
      for (int face = 0, column = 0; face < faces_per_element; ++face) {
        const FluxAlongFace<Lanes> flux = fluxes[face];
        for (int i = 0; i < face_nodes; ++i, ++column, at += face_node_run) {
          ahead_.advance();
          const auto [E, H] =
              flux(read(fields, lane, inside[column]), LaneVector<T>::gather(outside[column]));
          store(at, E[0]);
          store(at + tile_size, H[0]);
          store(at + axis_run, E[1]);
          store(at + axis_run + tile_size, H[1]);
        }
      }
    }
    fluxes_.columns = faces_per_element * face_nodes;
  }

  /// Overwrites the fields with the curl plus the lifted fluxes, in reference components.
  void sum_at_nodes() {
    lift_and_raise(nodes_, fluxes_, curl_, job_.at_nodes, ahead_);
    ahead_.finish();
  }

  /// Writes the rates of E and H by element. `rates` points at the tile's first element.
  void store_rates(T* rates, bool add) const {
    for (int lane = 0; lane < tile_size; lane += width) {
      const CurlToCartesian<Lanes> to_cartesian(op_.template edges<Lanes>(first_ + lane));
      const auto medium = op_.template medium<Lanes>(first_ + lane);
      for (int node = 0; node < nodes_; ++node) {
        const EH<Lanes> rate = rate_in(medium, to_cartesian(read(job_.at_nodes, lane, node)));
        scatter(rates, lane, node, add ? gather(rates, lane, node) + rate : rate);
      }
    }
  }

  /// For a tile whose weights are the same at all points.
  void store_weighed_rates(T* rates) const {
    for (int lane = 0; lane < tile_size; lane += width) {
      const CurlToCartesian<Lanes> to_cartesian(op_.template edges<Lanes>(first_ + lane));
      const auto medium = op_.template medium<Lanes>(first_ + lane);
      const auto weights = op_.weights.template at<Lanes>(first_ + lane, 0);
      for (int node = 0; node < nodes_; ++node) {
        scatter(rates, lane, node, weights(rate_in(medium, to_cartesian(read(job_.at_nodes, lane, node)))));
      }
    }
  }

  /// Applies the weight-adjusted inverse mass matrix to a general tile's rates (see weights.hpp).
  void weigh(T* rates) const {
    const int points = op_.weights.points;
    to_lanes(rates);
    multiply<Product::plain>(job_.to_quadrature, points, nodes_, job_.at_nodes, job_.operands);
    for (int point = 0; point < points; ++point) {
      for (int lane = 0; lane < tile_size; lane += width) {
        const auto weights = op_.weights.template at<Lanes>(first_ + lane, point);
        write(job_.operands, lane, point, weights(read(job_.operands, lane, point)));
      }
    }
    multiply<Product::plain>(job_.from_quadrature, nodes_, points, job_.operands, job_.at_nodes);
    for (int lane = 0; lane < tile_size; lane += width) {
      for (int node = 0; node < nodes_; ++node) scatter(rates, lane, node, read(job_.at_nodes, lane, node));
    }
  }

  /// The Runge-Kutta update. Rates and fields share a layout, so it is one pass with no transposes.
  void apply(const LowStorageUpdate<T> update, const T* rates) const {
    constexpr int count = register_bytes / sizeof(T);
    using Run = typename VectorOf<T, count>::Type;
    T* const next = update.next_fields + start_;
    const T* const before = update.adds_to_next ? next : job_.input.fields + start_;
    const std::ptrdiff_t values = tile_size * stride_;
    const bool is_streamed = streams(update);
    Run taint{};
    for (std::ptrdiff_t i = 0; i < values; i += count) {
      const Run stored = update.reads_residual ? load<Run>(update.residual + start_ + i) : Run{};
      const Run increment = update.template increment<Run>(stored, load<Run>(rates + i));
      const Run q = update.template advanced<Run>(load<Run>(before + i), increment);
      if (is_streamed) {
        stream(next + i, q);
      } else {
        store(next + i, q);
      }
      if (update.writes_residual) {
        store(update.residual + start_ + i, update.template to_store<Run>(increment));
      }
      taint += Run{} * q;
    }
    T any_taint = 0;
    for (int i = 0; i < count; ++i) any_taint += taint[i];
    if (any_taint == 0) return;
    const T* const fault = std::find_if(next, next + values, [](T value) { return !std::isfinite(value); });
    update.fault.report(first_ + static_cast<int>((fault - next) / stride_));
  }

 private:
  static constexpr int width = LaneVector<T>::width;
  using Lanes = typename LaneVector<T>::Type;

  using Addresses = typename LaneVector<T>::template Addresses<const T>;

  /// Whether to use non-temporal stores. For fields that would be evicted before their next use, these save
  /// reading the cache lines that they overwrite.
  bool streams(const LowStorageUpdate<T>& update) const {
    return job_.exceeds_cache && !update.adds_to_next &&
           std::bit_cast<std::uintptr_t>(update.next_fields) % register_bytes == 0;
  }

  /// Finds the exterior trace's address at each face node, alike for neighbours, halo slots and walls.
  HWY_INLINE void look_beyond(int first_element, int face, Addresses* at) const {
    const int face_nodes = op_.nodes_per_face;
    const FaceLink* const links = op_.links + ElementRows::link(first_element, face);
    const T *const halo = job_.input.halo, *const fields = job_.input.fields;
    const unsigned slot_size = face_nodes * field_components, element_size = stride_;
    Addresses starts;
    std::array<std::uint64_t, width> shifts;
#pragma omp simd
    for (int lane = 0; lane < width; ++lane) {
      const bool is_in_halo = links[lane].is_in_halo();
      const unsigned index = is_in_halo ? links[lane].halo_slot() : links[lane].element();
      starts[lane] =
          (is_in_halo ? halo : fields) + std::size_t{index} * (is_in_halo ? slot_size : element_size);
      shifts[lane] = FaceOffsets::shift_for(is_in_halo ? faces_per_element : links[lane].face());
    }
    for (int i = 0; i < face_nodes; ++i) {
      const std::uint64_t column = job_.face_offsets->column(i);
#pragma omp simd
      for (int lane = 0; lane < width; ++lane) {
        at[i][lane] = starts[lane] + FaceOffsets::offset(column, shifts[lane]);
      }
    }
  }

  // In these three, `array` is the tile's part of an array that is stored by element.
  HWY_INLINE EH<Lanes> gather(const T* array, int lane, int node) const {
    return LaneVector<T>::gather(
        LaneVector<T>::evenly(array + lane * stride_ + field_components * node, stride_));
  }

  HWY_INLINE void scatter(T* array, int lane, int node, const EH<Lanes>& q) const {
    LaneVector<T>::scatter(LaneVector<T>::evenly(array + lane * stride_ + field_components * node, stride_),
                           q);
  }

  HWY_INLINE void to_lanes(const T* array) const {
    for (int lane = 0; lane < tile_size; lane += width) {
      for (int node = 0; node < nodes_; ++node) write(job_.at_nodes, lane, node, gather(array, lane, node));
    }
  }

  const TileJob<T>& job_;
  const OperatorView<T>& op_;
  int first_;
  int nodes_;
  std::ptrdiff_t stride_;  // from one element to the next
  std::int64_t start_;
  LookAhead ahead_;
  Factors<T> fluxes_{job_.lift, job_.operands};
  Factors<T> curl_{job_.raise, job_.curl};
};

template <class T>
void whole_stage(const TileJob<T>& job, int index, const LowStorageUpdate<T>& update) {
  Tile<T> tile(job, index);
  tile.look_ahead(update);
  tile.load_fields();
  tile.take_curl();
  tile.take_fluxes();
  tile.sum_at_nodes();
  const bool is_curved = job.op.weights.curved.contains(index);
  !is_curved&& job.op.weights.tiles.contains(index) ? tile.store_weighed_rates(job.curl)
                                                    : tile.store_rates(job.curl, false);
  if (is_curved) tile.weigh(job.curl);
  tile.apply(update, job.curl);
}

template <class T>
void set_volume_rates(const TileJob<T>& job, int index, T* rates) {
  Tile<T> tile(job, index);
  tile.load_fields();
  tile.take_curl();
  tile.sum_at_nodes();
  tile.store_rates(rates + tile.start(), false);
}

template <class T>
void add_surface_rates(const TileJob<T>& job, int index, T* rates) {
  Tile<T> tile(job, index);
  tile.load_fields();
  tile.take_fluxes();
  tile.sum_at_nodes();
  tile.store_rates(rates + tile.start(), true);
}

template <class T>
void weigh_rates(const TileJob<T>& job, int index, T* rates) {
  const Tile<T> tile(job, index);
  tile.weigh(rates + tile.start());
}

template <PmlPart part, class T>
HWY_FLATTEN void advance_pml(Pml<T> pml, int first, int column, T* at_points) {
  pml.ades.part = part;  // As a constant, it takes the branches out of the loop.
  for (int point = 0; point < pml.ades.state_table.points; ++point) {
    for (int lane = 0; lane < tile_size; lane += LaneVector<T>::width) {
      write(at_points, lane, point,
            pml.ades.advance(pml.state, first + lane, column, point, read(at_points, lane, point)));
    }
  }
}

template <class T>
void add_pml_rates(const PmlJob<T>& job, int tile, int column) {
  const Pml<T>& pml = job.pml;
  const int nodes = pml.fields.layout.nodes;
  const int points = pml.ades.state_table.points;
  const int first = tile * tile_size;
  const int lanes = std::min(tile_size, pml.entries - first);
  using Vector = LaneVector<T>;

  // Unused lanes read the first element, and write to scratch.
  const auto addresses = [&]<class Number>(const FieldView<Number>& array, int lane, Number* if_idle) {
    typename Vector::template Addresses<Number> at;
    for (int i = 0; i < Vector::width; ++i) {
      at[i] =
          lane + i < lanes ? array.values + array.layout.offset(pml.elements[first + lane + i], 0) : if_idle;
    }
    return at;
  };
  for (int lane = 0; lane < tile_size; lane += Vector::width) {
    auto at = addresses(pml.fields.column(column), lane, pml.fields.values);
    for (int node = 0; node < nodes; ++node) {
      write(job.at_nodes, lane, node, Vector::gather(at));
      for (auto& address : at) address += field_components;
    }
  }
  multiply<Product::plain>(job.to_quadrature, points, nodes, job.at_nodes, job.at_points);
  switch (pml.ades.part) {
    case PmlPart::side: advance_pml<PmlPart::side>(pml, first, column, job.at_points); break;
    case PmlPart::edge: advance_pml<PmlPart::edge>(pml, first, column, job.at_points); break;
    case PmlPart::corner: advance_pml<PmlPart::corner>(pml, first, column, job.at_points); break;
  }

  multiply<Product::plain>(job.from_quadrature, nodes, points, job.at_points, job.at_nodes);
  const RateSink<T> rates = pml.rates.column(column);
  for (const auto& [array, scale] : {rates.first, rates.second}) {
    for (int lane = 0; lane < lanes && array.values != nullptr; lane += Vector::width) {
      auto at = addresses(array, lane, job.at_points);
      for (int node = 0; node < nodes; ++node) {
        Vector::scatter(at, Vector::gather(std::bit_cast<typename Vector::template Addresses<const T>>(at)) +
                                in_all_lanes<typename Vector::Type>(scale) * read(job.at_nodes, lane, node));
        for (auto& address : at) address += field_components;
      }
    }
  }
}

template <class T>
constexpr TileKernels<T> tile_kernels{whole_stage<T>, set_volume_rates<T>, add_surface_rates<T>,
                                      weigh_rates<T>, add_pml_rates<T>};

double multiply_and_add(int rounds) {
  const hn::CappedTag<float, axis_run> tag;
  // Twelve independent sums hide the FMA's latency. They start unequal, so that none is merged.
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
  alignas(64) std::array<float, row_block * node_run> kept;
  store_row(tag, kept.data(), x0, y0, z0);
  store_row(tag, kept.data() + node_run, x1, y1, z1);
  store_row(tag, kept.data() + 2 * node_run, x2, y2, z2);
  store_row(tag, kept.data() + 3 * node_run, x3, y3, z3);
  asm volatile("" : : "r"(kept.data()) : "memory");  // or the compiler would drop the work
  return 2.0 * 12 * static_cast<double>(hn::Lanes(tag)) * rounds;
}

InstructionSet instruction_set() {
  return {hwy::TargetName(HWY_TARGET), tile_kernels<float>, tile_kernels<double>, multiply_and_add};
}

}  // namespace curlew::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace curlew::kernels::cpu {

HWY_EXPORT(instruction_set);

InstructionSet best_instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

}  // namespace curlew::kernels::cpu
#endif
