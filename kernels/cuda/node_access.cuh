// Vectorised loads and stores of nodes in FieldLayout::by_element, and access to a neighbour's face.
#pragma once

#include "physics/operator_view.hpp"

namespace curlew::kernels::gpu {

template <class T>
using Pair = std::conditional_t<std::is_same_v<T, float>, float2, double2>;

inline constexpr int pairs_per_node = field_components / 2;

template <class T>
__device__ __forceinline__ EH<T> load_node(const T* element, int node) {
  const auto* pairs = reinterpret_cast<const Pair<T>*>(element) + pairs_per_node * node;
  const Pair<T> a = pairs[0], b = pairs[1], c = pairs[2];
  return {{a.x, a.y, b.x}, {b.y, c.x, c.y}};
}

template <class T>
__device__ __forceinline__ void store_node(T* element, int node, const EH<T>& q) {
  auto* pairs = reinterpret_cast<Pair<T>*>(element) + pairs_per_node * node;
  pairs[0] = {q.E.x, q.E.y};
  pairs[1] = {q.E.z, q.H.x};
  pairs[2] = {q.H.y, q.H.z};
}

/// A face's exterior trace. Neighbours, halo slots and walls are all read alike, without a branch.
template <class T>
class OutsideFace {
 public:
  __device__ __forceinline__ OutsideFace(FaceLink link, const OperatorInput<T>& input,
                                         const std::uint8_t* face_nodes, int nodes_per_element,
                                         int nodes_per_face) {
    const bool in_halo = link.is_in_halo();
    const std::int64_t first_node = in_halo ? std::int64_t{link.halo_slot()} * nodes_per_face
                                            : std::int64_t{link.element()} * nodes_per_element;
    values_ = (in_halo ? input.halo : input.fields) + field_components * first_node;
    nodes_ = face_nodes + (in_halo ? faces_per_element : link.face()) * nodes_per_face;
  }

  /// Reads the neighbour from a copy at this address instead, such as one in shared memory.
  __device__ __forceinline__ void read_from(const T* copy) { values_ = copy; }

  __device__ __forceinline__ EH<T> operator[](int i) const { return load_node(values_, nodes_[i]); }

 private:
  const T* values_;
  const std::uint8_t* nodes_;
};

}  // namespace curlew::kernels::gpu
