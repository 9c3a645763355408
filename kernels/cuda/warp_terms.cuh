// Adds a general tile's bulk terms to its rates. Each element may have another term, or none.
#pragma once

#include "cuda/handover.cuh"

namespace curlew::kernels::gpu {

template <class Shape>
class WarpTerms {
  using T = typename Shape::Real;
  static constexpr int nodes = Shape::plan.nodes(), points = Shape::plan.points();

 public:
  __device__ __forceinline__ WarpTerms(const LevelWork<T>& work, int element)
      : work_(work),
        place_(work.bulk.place(element, work.weights.batch)),
        column_(work.weights.batch.column_of(element / tile_size)) {}

  __device__ __forceinline__ bool tile_has_pml() const { return __any_sync(~0U, is_pml()); }

  /// A term's entries lie in tiles of their own, and the first of each asks for all of it.
  __device__ __forceinline__ void prefetch(int slot) const {
    if (place_.term < 0 || place_.entry % tile_size != 0) return;
    const TermState<T> own = state();
    const auto fetch = [&](std::int64_t first, int count) {
      own.for_each_source(own.start_of(column_) + first,
                          [&](const T* address) { prefetch_into_l2(address, count); });
    };
    if (term().is_pml) {
      const PmlAdes<T>& pml = term().pml;
      if (slot == 0) fetch(pml.state_table.first(place_.entry, 0), pml.state_table.per_tile());
      if (slot == 1)
        prefetch_into_l2(pml.geometry + pml.geometry_table.first(place_.entry, 0),
                         pml.geometry_table.per_tile());
      return;
    }
    const NodeItems items{term().currents.items.entries, nodes};
    for (std::int64_t first = items.number(place_.entry, 0) + slot * items.count();
         first < term().column_size; first += 4 * items.count()) {
      fetch(first, nodes * tile_size);
    }
  }

  /// For a tile that has any PML, and whose fields are in shared memory.
  __device__ __forceinline__ void add_pml(WarpRates<Shape>& rates, const Team<Shape>& team,
                                          const Handover<Shape>& handover) const {
    AtPoints<Shape> at_points;
    handover.interpolate([&](int i) { return rates.field_operand(i); }, at_points);
    team.synchronize();
    handover.set_all(at_points);
    if (is_pml()) {
      const PmlAdes<T> pml = pml_ades();
      const TermState<T> own = state();
#pragma unroll 1
      for (int i = 0; i < at_points.size && handover.point_of(i) < points; ++i) {
        const int operand = handover.operand_of(i);
        handover.set(operand,
                     pml.advance(own, place_.entry, column_, handover.point_of(i), handover(operand)));
      }
    } else {
#pragma unroll
      for (int i = 0; i < at_points.size; ++i) handover.set(handover.operand_of(i), {});
    }
    team.synchronize();
    handover.project(rates);
  }

  /// `fields` is this lane's element, in shared memory.
  __device__ __forceinline__ void add_currents(WarpRates<Shape>& rates, const T* fields) const {
    if (place_.term < 0 || term().is_pml) return;
    MediumAdes<T> medium = term().currents;
    medium.items.nodes = nodes;
    const TermState<T> own = state();
#pragma unroll
    for (int i = 0; i < rates.size; ++i) {
      if (rates.node(i) >= nodes) continue;
      const Vec3<T> e = load_node(fields, rates.node(i)).E;
      const EH<T> before = rates.get(i);
      rates.set(i,
                {before.E + medium.advance(own, medium.items.number(place_.entry, rates.node(i)), column_, e),
                 before.H});
    }
  }

 private:
  __device__ __forceinline__ const BulkTerm<T>& term() const { return work_.bulk.terms[place_.term]; }
  __device__ __forceinline__ bool is_pml() const { return place_.term >= 0 && term().is_pml; }
  __device__ __forceinline__ TermState<T> state() const {
    return work_.bulk.state(place_.term, work_.update);
  }

  /// With its strides as constants, which fold into the addresses.
  __device__ __forceinline__ PmlAdes<T> pml_ades() const {
    PmlAdes<T> pml = term().pml;
    pml.geometry_table.points = pml.state_table.points = points;
    return pml;
  }

  const LevelWork<T>& work_;
  BulkPlace place_;
  int column_;
};

}  // namespace curlew::kernels::gpu
