// Adds a general tile's bulk terms to its rates. Each element may have another term, or none.
#pragma once

#include "cuda/handover.cuh"
#include "cuda/node_pack.cuh"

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
      constexpr int size = Shape::plan.pml_pack();
      int i = 0;
#pragma unroll 1
      for (; i + size <= at_points.size && handover.point_of(i + size - 1) < points; i += size) {
        advance_pml<size>(i, pml, own, handover);
      }
      if constexpr (size > 1 && (points % (4 * size) != 0 || AtPoints<Shape>::size % size != 0)) {
#pragma unroll 1
        for (; i < at_points.size && handover.point_of(i) < points; ++i)
          advance_pml<1>(i, pml, own, handover);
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
    add_currents_from<0>(rates, fields, medium, own);
  }

 private:
  template <int size>
  __device__ __forceinline__ void advance_pml(int first, const PmlAdes<T>& pml, const TermState<T>& own,
                                              const Handover<Shape>& handover) const {
    using Pack = NodePack<T, size>;
    const int operand = handover.operand_of(first);
    const EH<Pack> q{packed<Pack>([&](int i) { return handover(operand + i).E; }),
                     packed<Pack>([&](int i) { return handover(operand + i).H; })};
    const EH<Pack> rate = pml.advance(own, place_.entry, column_, handover.point_of(first), q);
#pragma unroll
    for (int i = 0; i < size; ++i) handover.set(operand + i, {member(rate.E, i), member(rate.H, i)});
  }

  /// Goes through this lane's nodes in packs, which are shorter where the element's nodes run out.
  template <int first, int wanted = Shape::plan.currents_pack()>
  __device__ __forceinline__ void add_currents_from(WarpRates<Shape>& rates, const T* fields,
                                                    const MediumAdes<T>& medium,
                                                    const TermState<T>& own) const {
    constexpr int size = wanted < WarpRates<Shape>::size - first ? wanted : WarpRates<Shape>::size - first;
    if constexpr (size > 0) {
      if (rates.node(first + size - 1) >= nodes)
        return add_currents_from<first, size - 1>(rates, fields, medium, own);
      using Pack = NodePack<T, size>;
      const std::int64_t item = medium.items.number(place_.entry, rates.node(first));
      const Vec3<Pack> current =
          medium.advance(own, item, column_,
                         packed<Pack>([&](int i) { return load_node(fields, rates.node(first + i)).E; }));
#pragma unroll
      for (int i = 0; i < size; ++i) {
        const EH<T> before = rates.get(first + i);
        rates.set(first + i,
                  {before.E + medium.rate_of(member(current, i), item + i * Pack::stride), before.H});
      }
      if constexpr (wanted == Shape::plan.currents_pack())
        add_currents_from<first + size>(rates, fields, medium, own);
    }
  }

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
