// The constant data that the main kernel reads: geometry, media and connectivity.
#pragma once

#include <cstdint>

#include "core/tetrahedron.hpp"
#include "physics/weights.hpp"

namespace curlew::kernels {

/// Values are relative to vacuum. An anisotropic medium has the geometric means over its axes here.
template <class T>
struct Medium {
  T inverse_permittivity, inverse_permeability;
};

/// Where a face's exterior trace is: on a face of another element, or in a halo slot. A slot holds E and H at
/// one face's nodes. Slot 0 is always zero, and serves every wall that needs no ghost values.
class FaceLink {
 public:
  static constexpr int most_elements = 1 << 29;

  FaceLink() = default;
  static constexpr FaceLink to_element(int element, int face) {
    return FaceLink(faces_per_element * element + face);
  }
  CURLEW_HOST_DEVICE static constexpr FaceLink to_halo(int slot) { return FaceLink(~slot); }
  static constexpr FaceLink to_wall() { return to_halo(0); }

  CURLEW_HOST_DEVICE bool is_in_halo() const { return code_ < 0; }
  CURLEW_HOST_DEVICE int halo_slot() const { return ~code_; }
  CURLEW_HOST_DEVICE int element() const { return code_ >> 2; }
  CURLEW_HOST_DEVICE int face() const { return code_ & 3; }

 private:
  CURLEW_HOST_DEVICE constexpr explicit FaceLink(std::int32_t code) : code_(code) {}

  std::int32_t code_;
};

/// The rows of each element's constants, which are stored as [tile][row][lane].
struct ElementRows {
  static constexpr int edges = 0;           // 9 rows
  static constexpr int medium = 9;          // 2 rows
  static constexpr int outside_share = 11;  // 4 rows; see upwind_flux.hpp
  static constexpr int count = 15;

  CURLEW_HOST_DEVICE static std::int64_t offset(int rows, int element, int row) {
    return (std::int64_t{element / tile_size} * rows + row) * tile_size + element % tile_size;
  }
  CURLEW_HOST_DEVICE static std::int64_t number(int element, int row) { return offset(count, element, row); }
  CURLEW_HOST_DEVICE static std::int64_t link(int element, int face) {
    return offset(faces_per_element, element, face);
  }
};

/// It is indexed by the slots of a batch. Each column has its own links, and all share the other numbers.
template <class T>
struct OperatorView {
  /// `face_nodes` has a row for each face, and a last one that counts 0, 1, 2... for the halo.
  static constexpr int face_node_rows = faces_per_element + 1;

  int nodes_per_element;
  int nodes_per_face;
  const T* numbers;
  const FaceLink* links;
  const std::uint8_t* face_nodes;
  WeightView<T> weights;

  CURLEW_HOST_DEVICE const T* number(int element, int row) const {
    return numbers + ElementRows::number(weights.batch.plain_slot(element), row);
  }

  template <class Value = T>
  CURLEW_HOST_DEVICE Edges<Value> edges(int element) const {
    const T* const at = number(element, ElementRows::edges);
    constexpr int next = 3 * tile_size;
    return {load_vector<Value>(at, tile_size), load_vector<Value>(at + next, tile_size),
            load_vector<Value>(at + next + next, tile_size)};
  }

  template <class Value = T>
  CURLEW_HOST_DEVICE Medium<Value> medium(int element) const {
    const T* const at = number(element, ElementRows::medium);
    return {load<Value>(at), load<Value>(at + tile_size)};
  }

  template <class Value = T>
  CURLEW_HOST_DEVICE Value outside_share(int element, int face) const {
    return load<Value>(number(element, ElementRows::outside_share + face));
  }

  CURLEW_HOST_DEVICE FaceLink link(int element, int face) const {
    return links[ElementRows::link(element, face)];
  }
};

/// The fields that one evaluation of the operator reads.
template <class T>
struct OperatorInput {
  const T* fields;
  const T* halo;
};

}  // namespace curlew::kernels
